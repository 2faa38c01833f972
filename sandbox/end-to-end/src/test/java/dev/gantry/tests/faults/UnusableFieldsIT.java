package dev.gantry.tests.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** New fields that no column can be made for. */
public class UnusableFieldsIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void aKeyThatIcebergParquetOrTheMetastoreRefusesIsADeadLetter() throws Exception {
    scenario.add(
        "table",
        "new-fields: add",
        "max-new-fields: 2000",
        "properties: {write.format.default: orc}");
    scenario.edit("[snapshotDate]", "[\"bucket(4, direction)\"]");
    String tooWideForHive =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    "\"s"
                        + i
                        + "\":"
                        + IntStream.range(0, 100)
                            .mapToObj(j -> "\"" + "k".repeat(120) + j + "\":1")
                            .collect(joining(",", "{", "}")))
            .collect(joining(",", "{", "}"));
    scenario.topic.create(1);
    for (String field :
        List.of(
            "\"direction_bucket\":1",
            "\"u v\":1",
            "\"u_x20v\":1",
            "\"wide\":" + tooWideForHive,
            "\"lane\":1")) {
      scenario.topic.send(0, Topic.pass().replace("{", "{" + field + ","));
    }

    assertThat(scenario.catchUp().err())
        .contains("is orc, but Gantry writes only Parquet")
        .doesNotContain("A task failed");

    assertThat(scenario.contents().rowCount()).isEqualTo(2);
    for (String command : List.of("dead-letters", "replay")) {
      assertThat(scenario.gantry(command).exits(0).out())
          .contains("Iceberg refuses it", "Parquet would store both", "the catalog refuses it")
          .doesNotContain("max-new-fields");
    }
    scenario.audit(0);
  }
}
