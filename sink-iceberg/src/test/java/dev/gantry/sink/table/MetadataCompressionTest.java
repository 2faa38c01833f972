package dev.gantry.sink.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.Catalogs;
import dev.gantry.sink.Destination;
import dev.gantry.sink.Launch;
import dev.gantry.sink.NumberedTopic;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableProperties;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class MetadataCompressionTest {
  private static final String CODEC = TableProperties.METADATA_COMPRESSION;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aNewTableOfAWideTopicHasGzipUnlessTheJobOrTheCatalogSaysOtherwise()
      throws IOException {
    assertThat(isCompressedAfterLaunch(destination(Map.of()), 129)).isTrue();
    assertThat(isCompressedAfterLaunch(destination(Map.of()), 128)).isFalse();
    assertThat(
            isCompressedAfterLaunch(
                destination(Map.of()).withProperties(Map.of(CODEC, "none")), 129))
        .isFalse();
    assertThat(isCompressedAfterLaunch(destination(Map.of("table-default." + CODEC, "none")), 129))
        .isFalse();
  }

  @Test
  public void anExistingTableIsLeftAlone() throws IOException {
    Destination destination = destination(Map.of());
    Launch.start(destination, List.of(new NumberedTopic("narrow", 1)));

    assertThat(isCompressedAfterLaunch(destination, 129)).isFalse();
  }

  private Destination destination(Map<String, String> more) throws IOException {
    return Catalogs.numbersIn(folder.newFolder(), more);
  }

  private static boolean isCompressedAfterLaunch(Destination destination, int partitions) {
    Launch launch = Launch.start(destination, List.of(new NumberedTopic("t", partitions)));
    assertThat(launch.positions("t")).hasSize(partitions);
    try (Tables tables = Tables.connect(destination)) {
      return ((HasTableOperations) tables.main())
          .operations()
          .current()
          .metadataFileLocation()
          .endsWith(".gz.metadata.json");
    }
  }
}
