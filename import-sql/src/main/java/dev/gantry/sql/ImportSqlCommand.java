package dev.gantry.sql;

import dev.gantry.pipeline.cli.CommonOptions;
import dev.gantry.pipeline.cli.Gantry;
import dev.gantry.pipeline.cli.Terminal;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code gantry import-sql}. */
@Command(
    name = "gantry import-sql",
    description =
        "Prints the job file for a Flink SQL script that loads a Kafka table into an Iceberg table.")
public final class ImportSqlCommand implements Runnable {
  @Mixin CommonOptions common;

  @Parameters(paramLabel = "FILE", description = "The script.")
  private Path file;

  public static void main(String[] arguments) {
    System.exit(execute(arguments));
  }

  static int execute(String[] arguments) {
    return Gantry.execute(new ImportSqlCommand(), arguments);
  }

  @Override
  public void run() {
    Script script = Script.read(file);
    Terminal.OUT.print(Importer.jobFile(script));
    script.notes().forEach(Terminal::message);
  }
}
