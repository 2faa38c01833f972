package dev.gantry.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.tests.support.ChangingRows;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.Faults.Fault;
import dev.gantry.tests.support.LoadedTable;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Wait;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.Rule;
import org.junit.Test;

/** The fault table, and the commands, for a table that keeps one row for each key. */
public class KeyedIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void commitsOfUnknownOutcomeAKillAndARollbackChangeNothing() throws Exception {
    ChangingRows rows = new ChangingRows(scenario, Map.of());
    scenario.add("table", "properties: {format-version: 3}");
    Faults faults = scenario.faults();
    rows.changeAtRandom(200);
    Child job = scenario.awaitCaughtUp(scenario.launch("run"));
    long early = scenario.table().currentSnapshot().snapshotId();
    for (Fault fault : Faults.FAILED_OR_UNCERTAIN_COMMITS) {
      faults.arm(fault);
      rows.changeAtRandom(100);
      faults.awaitStrike(job, fault);
      rows.changeAtRandom(100);
      scenario.awaitCaughtUp(job);
      rows.assertMirrored();
    }
    faults.arm(Fault.WAITS);
    rows.changeAtRandom(100);
    faults.awaitStrike(job, Fault.WAITS);
    job.kill();
    scenario.catchUp("--runner=DirectRunner");
    rows.assertMirrored();

    scenario.table().manageSnapshots().rollbackTo(early).commit();
    scenario.catchUp();
    rows.assertMirrored();
    assertThat(scenario.audit(0).get("rows").asInt()).isEqualTo(rows.count());
  }

  @Test
  public void anotherEngineAndASecondCopyMayWorkInMidRun() throws Exception {
    ChangingRows rows = new ChangingRows(scenario, Map.of());
    rows.changeAtRandom(200);
    scenario.topic.send(List.of(rows.upsert(500, "1")));
    Faults faults = scenario.faults();
    Child job = scenario.awaitCaughtUp(scenario.gantry("run"));

    faults.arm(Fault.WAITS);
    rows.changeAtRandom(100);
    faults.awaitStrike(job, Fault.WAITS);
    OtherTool.compact(scenario.table());
    faults.release();
    scenario.awaitCaughtUp(job);
    rows.assertMirrored();

    Child second = scenario.gantry("run");
    String first = scenario.ledger().toString();
    second.runsUntil("it has claimed the table", () -> !scenario.ledger().toString().equals(first));
    rows.changeAtRandom(200);
    scenario.awaitCaughtUp(second);
    rows.assertMirrored();
    scenario.audit(0);

    List<Record> kept = OtherTool.rows(scenario.table());
    kept.removeIf(row -> row.get(0).equals(500L));
    OtherTool.overwrite(scenario.table(), kept);
    rows.forget(500);
    rows.changeAtRandom(200);
    scenario.awaitCaughtUp(second).stop();
    rows.assertMirrored();
    assertThat(scenario.gantry("audit").exits(1).out()).contains("1 missing", "id=500");
  }

  @Test
  public void replayLeavesLaterChangesAloneAndAuditNamesEachWrongKey() throws Exception {
    ChangingRows rows = new ChangingRows(scenario, Map.of());
    String bad = "\"r7\"";
    scenario.topic.send(
        List.of(
            rows.upsert(1, "1"),
            rows.upsert(1, bad),
            rows.upsert(2, bad),
            rows.upsert(2, "2"),
            rows.upsert(3, bad),
            rows.tombstone(3),
            rows.upsert(4, "4"),
            rows.upsert(5, "5"),
            rows.tombstone(5)));
    scenario.topic.send(0, "{\"region\":1}");
    assertThat(scenario.catchUp().out()).contains("4 upserts and 2 deletes");
    assertThat(scenario.gantry("dead-letters").exits(0).out()).contains("missing-value");
    scenario.audit(0);

    assertAuditNamesWrongKeys();

    scenario.add("source", "fields: {text: {type: string, from: region}}");
    scenario.edit(
        "region: int", "region: {type: int, sql: \"CAST(REPLACE(text, 'r', '') AS INT)\"}");
    assertThat(scenario.gantry("replay", "--json").exits(0).json().get("replayed").asInt())
        .isEqualTo(3);
    rows.assertMirrored();
    scenario.audit(0);
    JsonNode status = scenario.gantry("status", "--json").exits(0).json();
    assertThat(List.of(status.get("rows").asInt(), status.get("deletes").asInt()))
        .containsExactly(3, 2);
    assertThat(scenario.gantry("scan", "--count").exits(0).out().strip()).isEqualTo("3");

    scenario.edit("  key: [id]\n", "");
    assertThat(scenario.gantry("run").exits(2).err()).contains("this job would append to it");
  }

  private void assertAuditNamesWrongKeys() throws Exception {
    long sound = scenario.table().currentSnapshot().snapshotId();
    List<Record> wrong = OtherTool.rows(scenario.table());
    wrong.sort(Comparator.comparing(row -> (Long) row.get(0)));
    wrong.get(0).setField("body", "old");
    wrong.add(wrong.get(1));
    wrong.get(2).setField("id", 5L);
    OtherTool.overwrite(scenario.table(), wrong);
    assertThat(scenario.gantry("audit").exits(1).out())
        .contains(
            "id=1 has another body", "id=2 has 2 rows", "id=4, from", "id=5, whose last change");
    JsonNode report = scenario.audit(1);
    assertThat(List.of("missing", "stale", "doubled", "undeleted"))
        .allSatisfy(kind -> assertThat(report.get(kind).asInt()).as(kind).isOne());
    scenario.table().manageSnapshots().rollbackTo(sound).commit();
  }

  @Test
  public void aLaterUpdateThatLeftALargeValueOutTakesItFromTheReplayedLetter() throws Exception {
    scenario.useJobWithoutColumns();
    scenario.add("source", "envelope: debezium");
    scenario.add(
        "table",
        "key: [id]",
        "order-by: lsn",
        "deletes: {mark: gone}",
        "columns:",
        "  id: int",
        "  body: string",
        "  n: int",
        "  lsn: {type: bigint, from: $envelope.source.lsn}");
    String change =
        "{\"op\":\"u\",\"after\":{\"id\":1,\"body\":\"%s\",\"n\":%d},\"source\":{\"lsn\":%d}}";
    scenario
        .topic
        .create(1)
        .send(
            0,
            change.formatted("old", 1, 1),
            change.formatted("new", 1L << 40, 2),
            change.formatted("__debezium_unavailable_value", 3, 3),
            "{\"op\":\"d\",\"before\":{\"id\":1},\"source\":{\"lsn\":4}}");
    scenario.catchUp();
    new LoadedTable(scenario).hasRows("id", "{id: 1, body: 'old', n: 3, lsn: 4, gone: true}");

    scenario.table().updateSchema().updateColumn("n", Types.LongType.get()).commit();
    scenario.edit("n: int", "n: bigint");
    scenario.gantry("replay").exits(0);

    new LoadedTable(scenario).hasRows("id", "{id: 1, body: 'new', n: 3, lsn: 4, gone: true}");
    scenario.audit(0);
  }

  @Test
  public void aCompactedTopicIsAuditedAndInitFindsItsKey() throws Exception {
    ChangingRows rows =
        new ChangingRows(
            scenario,
            Map.of(
                "cleanup.policy",
                "compact",
                "segment.ms",
                "100",
                "min.cleanable.dirty.ratio",
                "0.01"));
    rows.changeAtRandom(500);
    scenario.catchUp();
    Wait.until(
        "Kafka has compacted the topic",
        () -> {
          rows.changeAtRandom(2);
          AtomicLong left = new AtomicLong();
          scenario.topic.read(record -> left.incrementAndGet());
          return left.get() < scenario.topic.end() - 300;
        });
    scenario.topic.keepEverything();
    scenario.audit(0);
    scenario.catchUp();
    rows.assertMirrored();
    assertThat(scenario.audit(0).get("rows").asInt()).isEqualTo(rows.count());
    assertThat(
            scenario
                .gantry(
                    List.of(
                        "init",
                        "--topic",
                        scenario.topic.name,
                        "--bootstrap-servers",
                        scenario.servers.broker().address()))
                .exits(0)
                .out())
        .contains("key: [id]");

    List<Record> wrong = OtherTool.rows(scenario.table());
    wrong.get(0).setField("body", "old");
    OtherTool.overwrite(scenario.table(), wrong);
    assertThat(scenario.audit(1).get("stale").asInt()).isOne();
  }

  @Test
  public void aKafkaKeyThatIsNotTheTablesIsNoticed() throws Exception {
    scenario.useJobWithoutColumns();
    scenario.add("table", "key: [email]", "columns: {id: bigint, email: string}");
    scenario
        .topic
        .create(1)
        .send(
            List.of(
                new ProducerRecord<>(
                    scenario.topic.name,
                    "1".getBytes(UTF_8),
                    "{\"id\":1,\"email\":\"a\"}".getBytes(UTF_8))));
    assertThat(scenario.gantry("peek").exits(0).err()).contains("is not its row's email");

    scenario.edit("[email]", "[id]");
    assertThat(scenario.gantry("peek").exits(0).err()).doesNotContain("is not its row's");
  }

  @Test
  public void theDemoMirrorsATable() throws Exception {
    String shown = scenario.start(List.of("bin/gantry", "demo", "--mirror")).exits(0).out();

    assertThat(shown.substring(shown.indexOf("the latest row for each key")))
        .contains("王五", "晋B004D4", "Audit passed")
        .doesNotContain("张三", "晋B002B2");
  }
}
