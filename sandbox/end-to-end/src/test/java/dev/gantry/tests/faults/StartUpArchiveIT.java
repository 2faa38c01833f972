package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.pipeline.Job;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;

/** The class-data archive that {@code bin/gantry} makes for itself. */
public class StartUpArchiveIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void aCommandsFirstUseMakesAnArchiveThatTheNextLoadsFrom() throws Exception {
    scenario.topic.create(1);
    Job.read(scenario.jobFile).launch();
    File cache = scenario.newFolder("a cache");
    Path loaded = scenario.getRoot().toPath().resolve("loaded.txt");
    scenario.environment.put("GANTRY_CACHE", cache.toString());
    scenario.environment.put("JAVA_OPTS", "-Xlog:class+load:file=" + loaded);
    String shared = "org.apache.iceberg.TableMetadataParser source: shared objects file";

    // The pipe must close with the command, while the archive is still to be made.
    JsonNode first =
        scenario
            .start(
                List.of(
                    "sh",
                    "-c",
                    "bin/gantry scan \"$0\" --count --json | cat",
                    scenario.jobFile.toString()))
            .exits(0)
            .json();
    assertThat(hasArchive(cache)).isFalse();
    assertThat(Files.readString(loaded)).doesNotContain(shared);
    Wait.until("the archive is made", () -> hasArchive(cache));

    assertThat(scenario.launch("scan", "--count", "--json").exits(0).json()).isEqualTo(first);
    assertThat(Files.readString(loaded)).contains(shared);
  }

  private static boolean hasArchive(File cache) throws IOException {
    try (Stream<Path> files = Files.walk(cache.toPath())) {
      return files.anyMatch(file -> file.toString().endsWith(".jsa") && file.toFile().length() > 0);
    } catch (UncheckedIOException draftWasMoved) {
      return false;
    }
  }
}
