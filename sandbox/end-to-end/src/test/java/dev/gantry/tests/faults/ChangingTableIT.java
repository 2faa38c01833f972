package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gantry.pipeline.Job;
import dev.gantry.pipeline.job.JobFile;
import dev.gantry.pipeline.launch.PortableRunnerStopCheck;
import dev.gantry.sink.Launch;
import dev.gantry.sink.UnsafeToContinueException;
import dev.gantry.sink.table.FileRows;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.Rule;
import org.junit.Test;

/** Tables that other engines made, and columns that come while the job runs. */
public class ChangingTableIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void anotherEnginesTableKeepsItsVersionAndSettingsAndMayChange() throws Exception {
    Schema schema =
        new Schema(
            NestedField.optional(1, "id", Types.UUIDType.get()),
            NestedField.optional(2, "name", Types.StringType.get()),
            NestedField.optional(3, "seen", Types.TimestampType.withZone()));
    ((SupportsNamespaces) scenario.catalog).createNamespace(scenario.tableName().namespace());
    scenario.catalog.createTable(
        scenario.tableName(),
        schema,
        PartitionSpec.builderFor(schema).hour("seen").truncate("name", 1).build(),
        Map.of(
            "format-version",
            "3",
            "write.parquet.compression-codec",
            "gzip",
            "write.metadata.metrics.column.name",
            "none"));
    Files.writeString(
        scenario.jobFile,
        Files.readString(scenario.jobFile)
            .replaceFirst("(?s)  columns:.*Date]\n", "")
            .replace("snapshotTimestamp", "seen"));
    String row =
        "{\"id\":\"00000000-0000-0000-0000-000000000001\",\"name\":\"晋B\",\"seen\":\"2021-03-22 17:09\"";
    scenario.topic.create(1).send(0, row + "}");
    Child job = scenario.awaitCaughtUp(scenario.gantry("run"));

    scenario.table().updateSchema().addColumn("lane", Types.IntegerType.get()).commit();
    scenario.table().updateSpec().addField(Expressions.bucket("lane", 4)).commit();
    scenario.topic.send(0, row + ",\"lane\":3}");
    scenario.awaitCaughtUp(job).stop();

    Table table = scenario.table();
    assertThat(OtherTool.rows(table))
        .extracting(stored -> stored.getField("lane"))
        .containsExactlyInAnyOrder(null, 3);
    assertThat(TableUtil.formatVersion(table)).isEqualTo(3);
    List<DataFile> files =
        FileRows.plan(table.newScan().includeColumnStats()).stream()
            .map(FileScanTask::file)
            .toList();
    assertThat(files).extracting(DataFile::specId).containsExactlyInAnyOrder(0, 1);
    for (DataFile file : files) {
      assertThat(file.location()).contains("/seen_hour=2021-03-22-09/");
      assertThat(file.lowerBounds()).containsKey(3).doesNotContainKey(2);
      byte[] bytes = Files.readAllBytes(Path.of(file.location().replaceFirst("^file:", "")));
      assertThat(HexFormat.of().formatHex(bytes)).as("gzip's mark").contains("1f8b08");
    }
    scenario.audit(0);
  }

  @Test
  public void newFieldsBecomeColumnsInParallelAndAcrossAKill() throws Exception {
    scenario.add("table", "new-fields: add");
    scenario.edit("    direction: int\n", "    direction: int\n    geo: struct<lat:double>\n");
    scenario.topic.create(4);
    Child job = scenario.launch("run", "--parallelism=2");
    for (int round = 0; round < 6; round++) {
      for (int partition = 0; partition < 4; partition++) {
        scenario.topic.send(
            partition,
            Topic.pass()
                .replace(
                    "{",
                    "{\"f%d\":7,\"own%d\":\"x\",\"geo\":{\"g%1$d\":true},"
                        .formatted(round, partition)));
      }
      if (round == 3) {
        job.kill();
        job = scenario.gantry("run", "--parallelism=2");
      }
      scenario.awaitCaughtUp(job);
    }
    job.stop();

    scenario.assertExact();
    List<Record> rows = OtherTool.rows(scenario.table());
    for (int round = 0; round < 6; round++) {
      String number = String.valueOf(round);
      assertThat(rows)
          .filteredOn(row -> row.getField("f" + number) != null)
          .hasSize(4)
          .allMatch(row -> ((Record) row.getField("geo")).getField("g" + number).equals(true));
    }
    assertThat(rows).filteredOn(row -> row.getField("own3") != null).hasSize(6);
    scenario.audit(0);
  }

  @Test
  public void aColumnAddedBeforeARenameIsStillFilledAfterATaskRestart() throws Exception {
    Faults faults = scenario.faults();
    scenario.topic.create(1).send(0, Topic.pass());
    Child job = scenario.awaitCaughtUp(scenario.gantry("run"));
    scenario.table().updateSchema().addColumn("lane", Types.IntegerType.get()).commit();
    scenario.table().updateSchema().renameColumn("siteNo", "site").commit();

    faults.arm(Faults.Fault.FAILS_THE_TASK);
    scenario.topic.send(0, Topic.pass().replace("{", "{\"lane\":3,"));
    scenario.awaitCaughtUp(job).stop();

    assertThat(OtherTool.rows(scenario.table()))
        .allMatch(row -> row.getField("site") != null)
        .extracting(row -> row.getField("lane"))
        .containsExactlyInAnyOrder(null, 3);
    assertThat(job.err()).contains("A task failed", "Column siteNo is now site");
  }

  /** The client of the portable runner asks this when the table stands still. */
  @Test
  public void aStopAtTheFieldLimitCanBeSeenFromOutsideTheJob() throws Exception {
    scenario.add("source", "on-bad-value: stop");
    scenario.add("table", "new-fields: add", "max-new-fields: 1");
    scenario
        .topic
        .create(1)
        .send(
            0, Topic.pass().replace("{", "{\"one\":1,"), Topic.pass().replace("{", "{\"two\":1,"));
    scenario.gantry("run").stopsBecause("max-new-fields");

    Launch launch = Job.read(scenario.jobFile).launch();

    assertThatThrownBy(
            () ->
                PortableRunnerStopCheck.requireNoBadValueNext(
                    JobFile.read(scenario.jobFile), launch))
        .isInstanceOf(UnsafeToContinueException.class)
        .hasMessageContaining("max-new-fields");
  }

  @Test
  public void variantsAndNanosecondsLandWhereTheCatalogTakesThem() throws Exception {
    scenario.edit(
        "    direction: int\n", "    direction: int\n    extra: variant\n    at: timestamptz_ns\n");
    scenario.edit("field: snapshotTimestamp", "field: at");
    scenario.edit("[snapshotDate]", "[day(at)]");
    String fields =
        "\"extra\":{\"a\":[1,2.50,\"晋\"],\"b\":null},\"at\":\"2021-03-22T09:09:36.123456789Z\",";
    scenario.topic.create(1).send(0, Topic.pass().replace("{", "{" + fields));
    assertThat(scenario.gantry("run").exits(2).err())
        .contains("The catalog refuses to create", "at is timestamptz_ns", "extra is variant");

    scenario.edit("type: hive", "type: hadoop");
    scenario.catchUp();
    scenario.topic.send(0, Topic.pass().replace("{", "{" + fields));
    scenario.catchUp("--runner=DirectRunner");
    assertThat(scenario.gantry("maintain").exits(0).out()).contains("Compacted 2 files into 1");

    assertThat(
            scenario
                .gantry("scan", "--json", "--where", "at=2021-03-22T09:09:36.123456789Z")
                .exits(0)
                .out()
                .lines())
        .hasSize(2)
        .allMatch(row -> row.contains(fields));
    assertThat(scenario.audit(0).get("rows").asInt()).isEqualTo(2);
  }
}
