package dev.gantry.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.pipeline.Job;
import dev.gantry.sink.Launch;
import dev.gantry.sink.commit.IcebergLedgerStore;
import dev.gantry.sink.commit.LedgerStore;
import dev.gantry.sink.commit.TableChange;
import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import dev.gantry.sink.ledger.Counts;
import dev.gantry.sink.ledger.PartitionId;
import dev.gantry.sink.ledger.Span;
import dev.gantry.sink.table.Tables;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import dev.gantry.tests.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.Rule;
import org.junit.Test;

/** {@code audit} passes a sound table, and finds what is done to it. */
public class AuditIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void findsMissingExtraAndChangedRowsThoughTheCountIsRight() throws Exception {
    String twice = Topic.pass(1, 1, "20210322");
    Topic topic = scenario.topic.create(1);
    topic.send(
        0,
        twice,
        twice,
        Topic.pass(2, 2, "20210322"),
        Topic.pass(3, 3, "20210323"),
        Topic.pass(4, 4, "20210323"),
        "{",
        "{");
    scenario.catchUp();
    assertThat(scenario.gantry("audit").exits(0).out())
        .contains("0 to 6", "Audit passed: 7 messages gave exactly 5 rows and 2 dead letters.");

    Table table = scenario.table();
    Record changed = OtherTool.row(table, Topic.pass(3, 3, "20210323")).copy("direction", 2);
    Record fourth = OtherTool.row(table, Topic.pass(4, 4, "20210323"));
    OtherTool.overwrite(
        table,
        List.of(
            OtherTool.row(table, twice),
            OtherTool.row(table, Topic.pass(2, 2, "20210322")),
            changed,
            fourth,
            fourth));
    Record letter = OtherTool.rows(scenario.deadLetterTable()).get(0);
    OtherTool.overwrite(scenario.deadLetterTable(), List.of(letter, letter));

    assertThat(scenario.gantry("audit").exits(1).out())
        .contains(
            "1 missing in snapshotDate=20210322\n  " + topic.name + ":0:0\n",
            "1 extra in snapshotDate=20210323\n  a copy of " + topic.name + ":0:4\n",
            "1 changed in snapshotDate=20210323\n  "
                + topic.name
                + ":0:3 has direction 1, and the table 2\n",
            "1 missing in dead letters\n  " + topic.name + ":0:6, which this job file refuses\n",
            "1 extra in dead letters\n  " + topic.name + ":0:5\n",
            "Audit failed: 2 missing, 2 extra, 1 changed.")
        .doesNotContain("Unchecked");
  }

  @Test
  public void anOldTableStillGetsAUsefulAnswer() throws Exception {
    Topic topic = scenario.topic.create(1);
    long start = Instant.now().minus(Duration.ofHours(10)).toEpochMilli();
    List<ProducerRecord<byte[], byte[]>> hourly = new ArrayList<>();
    for (int hour : List.of(0, 1, 2, 2, 4, 5, 6, 7)) {
      long time = start + Duration.ofHours(hour).toMillis();
      hourly.add(
          new ProducerRecord<>(
              topic.name,
              0,
              time,
              null,
              Topic.pass(hour, time, hour == 0 ? "old" : "new").getBytes(UTF_8)));
    }
    topic.send(hourly);
    scenario.catchUp();
    // Retention parts two equal messages. Another writer adds a row, and compaction mixes them all.
    topic.deleteBefore(0, 3);
    OtherTool.append(
        scenario.table(), List.of(OtherTool.row(scenario.table(), Topic.pass(99, 99, "new"))));
    OtherTool.compact(scenario.table());
    OtherTool.expireAllButCurrent(scenario.table());

    JsonNode sound = scenario.audit(0);
    assertThat(List.of("/checked/0/from", "/checked/0/to", "/rows", "/unchecked"))
        .map(at -> sound.at(at).asInt())
        .containsExactly(3, 8, 5, 4);

    OtherTool.append(
        scenario.table(),
        List.of(OtherTool.row(scenario.table(), new String(hourly.get(7).value(), UTF_8))));
    assertThat(scenario.audit(1).at("/findings/0/examples/0").asText())
        .isEqualTo("a copy of " + topic.name + ":0:7");
    assertThat(scenario.audit(0, "--since", "390m", "--until", "210m").get("rows").asInt())
        .isEqualTo(3);
  }

  @Test
  public void sumsAndRowsGiveTheSameReportHereAndOnFlink() throws Exception {
    Topic topic = scenario.topic.create(2);
    long hour = Duration.ofHours(1).toMillis();
    for (int n = 0; n < 40; n++) {
      topic.send(
          n % 2, Topic.pass(n, n / 4 * hour, "day" + n / 20), n % 8 == 0 ? "{" : Topic.pass());
    }
    scenario.catchUp();
    topic.deleteBefore(0, 7);
    assertThat(scenario.audit(0)).isEqualTo(scenario.audit(0, "--row-by-row"));

    // One row moves to an hour that no message has, and one is stored twice.
    List<Record> rows = new ArrayList<>(OtherTool.rows(scenario.table()));
    Record moved = OtherTool.row(scenario.table(), Topic.pass(21, 5 * hour, "day1"));
    assertThat(rows.remove(moved)).isTrue();
    rows.add(moved.copy("snapshotTimestamp", 100 * hour));
    rows.add(OtherTool.row(scenario.table(), Topic.pass(30, 7 * hour, "day1")));
    OtherTool.overwrite(scenario.table(), rows);

    JsonNode report = scenario.audit(1);
    assertThat(report.get("changed").asInt()).isOne();
    assertThat(report)
        .isEqualTo(scenario.audit(1, "--row-by-row"))
        .isEqualTo(scenario.audit(1, "--runner=FlinkRunner", "--parallelism=2"));
  }

  @Test
  public void aResumedAuditChecksOnlyWhatHasNotPassed() throws Exception {
    String resume = "--resume=" + scenario.getRoot().toPath().resolve("audited.json");
    scenario.topic.create(1).send(0, Topic.pass(), Topic.pass(), "{");
    scenario.catchUp();
    assertThat(scenario.audit(0, resume).get("messages").asInt()).isEqualTo(3);

    String lost = Topic.pass(1, 1, "later");
    scenario.topic.send(0, lost, Topic.pass());
    scenario.catchUp();
    List<Record> rows = OtherTool.rows(scenario.table());
    Record row = OtherTool.row(scenario.table(), lost);
    OtherTool.overwrite(
        scenario.table(), rows.stream().filter(other -> !other.equals(row)).toList());
    assertThat(scenario.audit(1, resume).get("missing").asInt()).isOne();

    OtherTool.append(scenario.table(), List.of(row));
    long whole = scenario.table().currentSnapshot().snapshotId();
    OtherTool.compact(scenario.table());
    assertThat(scenario.audit(0, resume).get("messages").asInt()).isEqualTo(2);
    assertThat(scenario.audit(0, resume).get("messages").asInt()).isZero();
    scenario.table().manageSnapshots().rollbackTo(whole).commit();
    assertThat(scenario.audit(0, resume).get("messages").asInt()).isEqualTo(5);
    assertThat(scenario.gantry("audit", "--resume=" + scenario.jobFile).exits(2).err())
        .contains("was not written by `gantry audit`");
  }

  @Test
  public void aTwinFromAFastClockIsNotExtra() throws Exception {
    String from2100 = Topic.pass(1, 4_102_444_800_000L, "21000101");
    scenario.topic.create(1).send(0, from2100, from2100);
    scenario.catchUp();
    scenario.topic.deleteBefore(0, 1);

    assertThat(scenario.audit(0).get("unchecked").asInt()).isEqualTo(1);
  }

  @Test
  public void whatKafkaHasCompactedAwayIsNotExtra() throws Exception {
    Topic topic =
        scenario.topic.create(
            1,
            Map.of(
                "cleanup.policy",
                "compact",
                "segment.ms",
                "100",
                "min.cleanable.dirty.ratio",
                "0"));
    byte[] key = {1};
    topic.send(
        Stream.of("{", Topic.pass())
            .map(text -> new ProducerRecord<>(topic.name, key, text.getBytes(UTF_8)))
            .toList());
    scenario.catchUp();
    Wait.until(
        "both are compacted away",
        () -> {
          topic.send(List.of(new ProducerRecord<>(topic.name, key, Topic.pass().getBytes(UTF_8))));
          List<Long> offsets = new ArrayList<>();
          topic.read(record -> offsets.add(record.offset()));
          return offsets.get(0) >= 2;
        });

    assertThat(scenario.contents().deadLetterCount()).isEqualTo(1);
    assertThat(scenario.audit(0).get("unchecked").asInt()).isEqualTo(1);
  }

  @Test
  public void doesNotTakeTheLedgersWordForIt() throws Exception {
    scenario.topic.create(1).send(0, Topic.pass(), Topic.pass());
    Launch launch = Job.read(scenario.jobFile).launch();
    // What a faulty writer would leave: the right offsets and count, and a row of its own
    // invention.
    try (Tables tables = new Tables(scenario.catalog, scenario.tableName())) {
      PartitionedFiles files =
          new PartitionedFiles(tables.main(), launch.schema(), FileNames.INGESTED);
      files.write(OtherTool.row(tables.main(), Topic.pass()));
      LedgerStore.View view = new IcebergLedgerStore(tables).read();
      Span span =
          new Span(new PartitionId(scenario.topic.name, 0), 0, 2, new Counts(2, 0, 0, 0, 0, 0), 0);
      view.commit(
          view.stored().ledger().successor(2).extendedBy(span),
          new TableChange.Append(files.finish()));
    }

    JsonNode report = scenario.audit(1);

    assertThat(List.of("missing", "extra", "unchecked"))
        .map(key -> report.get(key).asInt())
        .containsExactly(2, 1, 0);
  }
}
