package dev.gantry.pipeline.cli;

import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code gantry} command. */
@Command(
    name = "gantry",
    description = "Streams Kafka topics into Apache Iceberg, exactly once.",
    subcommands = {
      InitCommand.class,
      RunCommand.class,
      SendCommand.class,
      PeekCommand.class,
      ScanCommand.class,
      StatusCommand.class,
      AuditCommand.class,
      DeadLettersCommand.class,
      ReplayCommand.class,
      DiscardCommand.class,
      ResolveCommand.class,
      MaintainCommand.class
    },
    footerHeading = "More:%n",
    footer = {
      "  import-sql    Prints the job file for a Flink SQL script.",
      "  demo          Runs everything on this machine, and shows the result.",
      "  sandbox       Starts Kafka, a Hive Metastore and a schema registry.",
      "  generate      Sends mock records to a topic.",
      "",
      "Every command has --help."
    })
public final class Gantry {
  @Mixin CommonOptions common;

  private Gantry() {}

  public static void main(String[] arguments) {
    System.exit(execute(arguments));
  }

  static int execute(String[] arguments) {
    return execute(new Gantry(), arguments);
  }

  public static int execute(Object command, String[] arguments) {
    Locale.setDefault(Locale.ROOT); // Offsets in a remedy must be in ASCII digits.
    Logs.quiet();
    CommandLine line =
        new CommandLine(command).setExpandAtFiles(false).setOut(Terminal.OUT).setErr(Terminal.ERR);

    line.setParameterExceptionHandler(ExitCodes::reportUsage)
        .setExecutionExceptionHandler(
            (failure, failed, parsed) -> ExitCodes.reportFailure(failure, failed.getCommand()));
    // Left alone, an Error such as running out of memory would exit with 1, which means something
    // else.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> System.exit(ExitCodes.reportFailure(error, command)));
    int code = line.execute(arguments);
    Terminal.OUT.flush();
    return code;
  }
}
