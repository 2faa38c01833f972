package dev.gantry.sink.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.Catalogs;
import dev.gantry.sink.Destination;
import dev.gantry.sink.Launch;
import dev.gantry.sink.NumberedTopic;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class MetadataCleanupTest {
  private static final String ENABLED = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void itIsOnForANewTableUnlessTheJobOrTheCatalogSaysOtherwise() throws IOException {
    assertThat(launch(destination(Map.of()))).containsExactly("true", "true");
    assertThat(launch(destination(Map.of()).withProperties(Map.of(ENABLED, "false"))))
        .containsExactly("false", "true");
    assertThat(launch(destination(Map.of()).withProperties(Map.of("gc.enabled", "false"))))
        .containsExactly(null, "true");
    assertThat(launch(destination(Map.of("table-default.gc.enabled", "false"))))
        .containsExactly(null, null);
    assertThat(launch(destination(Map.of("table-default." + ENABLED, "false"))))
        .containsExactly("false", "false");
  }

  @Test
  public void itIsTurnedOffOnceGcIs() throws IOException {
    Destination destination = destination(Map.of());
    launch(destination);
    try (Tables tables = Tables.connect(destination)) {
      tables.main().updateProperties().set("gc.enabled", "false").commit();
    }

    assertThat(launch(destination)).containsExactly("false", "true");
  }

  private Destination destination(Map<String, String> more) throws IOException {
    return Catalogs.numbersIn(folder.newFolder(), more);
  }

  /** Gives the setting of the table, and of its dead letters. */
  private static List<String> launch(Destination destination) {
    Launch.start(destination, List.of(new NumberedTopic("t", 1)));
    try (Tables tables = Tables.connect(destination)) {
      return Stream.of(tables.main(), tables.deadLetters())
          .map(table -> table.properties().get(ENABLED))
          .toList();
    }
  }
}
