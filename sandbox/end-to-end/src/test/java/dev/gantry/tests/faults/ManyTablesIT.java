package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.Faults.Fault;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.Rule;
import org.junit.Test;

/** Jobs with many tables, on a real broker, metastore and Flink. */
public class ManyTablesIT {
  @Rule public final Scenario scenario = new Scenario();

  private final Map<String, List<Long>> expected = new TreeMap<>();
  private long lastId;

  @Test
  public void killsAnOutageARollbackAndASecondCopyLeaveEveryTableExact() throws Exception {
    Topic topic = scenario.topic.create(3);
    writeJob("topic: " + topic.name, "tables:\n  - name: 'DB.{kind}'\n");
    Faults faults = scenario.faults();
    send(topic, 3, "red", "green", "idle");
    Child job = awaitTables(scenario.launch("run", "--parallelism=2"), "red", "green", "idle");
    long idleCommit = table("idle").currentSnapshot().snapshotId();

    faults.onlyIn("green");
    faults.setCommitsFailing(true);
    Instant outageEnds = Instant.now().plusSeconds(60);
    send(topic, 3, "red", "green");
    awaitTables(job, "red").says("the table " + name("green") + ": injected");
    assertThat(scenario.gantry("status").exits(0).out())
        .contains(name("green") + ": Its commits fail")
        .containsSubsequence("table ", name("green"), name("red"));
    job.runsUntil("a minute has passed", () -> Instant.now().isAfter(outageEnds));
    faults.setCommitsFailing(false);
    awaitTables(job, "green");
    faults.setDiskFull(true);
    send(topic, 3, "red", "green");
    job.says("No space left");
    faults.setDiskFull(false);
    awaitTables(job, "red", "green");
    assertThat(table("idle").currentSnapshot().snapshotId()).isEqualTo(idleCommit);

    // The kill falls between two tables' commits, one of which has only just appeared.
    faults.arm(Fault.WAITS);
    send(topic, 1, "red", "green", "fresh");
    faults.awaitStrike(job, Fault.WAITS);
    job.runsUntil(
        "the new table is there",
        () -> scenario.catalog.tableExists(TableIdentifier.parse(name("fresh"))));
    awaitTables(job, "red").kill();
    assertThat(ids("green")).hasSizeLessThan(expected.get("green").size());
    table("idle")
        .manageSnapshots()
        .rollbackTo(SnapshotUtil.oldestAncestor(table("idle")).snapshotId())
        .commit();
    assertThat(ids("idle")).isEmpty();

    Child first = awaitTables(scenario.gantry("run"), "red", "green", "fresh", "idle");
    send(topic, 3, "red", "green");
    Child second = scenario.gantry("run", "--parallelism=2");
    first.stopsBecause("A newer launch has taken over");
    send(topic, 3, "red", "fresh");
    awaitTables(second, "red", "green", "fresh", "idle").stop();
    assertThat(scenario.audit(0).get("tables")).hasSize(5);
  }

  @Test
  public void aJobGrowsIntoTablesAndItsCommandsCoverEach() throws Exception {
    Topic topic = scenario.topic.create(1);
    String red = "name: DB.red, columns: {id: bigint, size: int}, where: \"kind = 'red'\"";
    String source = "topic: " + topic.name + "\n  fields: {kind: string}";
    writeJob(source, "table: {" + red + "}\n");
    send(topic, 1, "red", "green");
    scenario.catchUp();
    topic.send(0, "{\"id\":0,\"kind\":\"red\",\"size\":\"big\"}", "{\"id\":-1,\"kind\":\"blue\"}");
    send(topic, 1, "red", "green");
    writeJob(source, "tables:\n  - {" + red + "}\n  - {" + red.replace("red", "green") + "}\n");

    scenario.catchUp("--runner=DirectRunner");

    assertThat(ids("red")).isEqualTo(expected.get("red"));
    assertThat(ids("green")).isEqualTo(expected.get("green"));
    JsonNode status = scenario.gantry("status", "--json").exits(0).json();
    // These keys are released.
    assertThat(status.fieldNames())
        .toIterable()
        .contains(
            "tables",
            "healthy",
            "home",
            "lag",
            "deadLetters",
            "skipped",
            "completeThrough",
            "problems");
    assertThat(scenario.gantry("dead-letters", "--json").exits(0).json().fieldNames())
        .toIterable()
        .contains("tables", "exitCode");
    assertThat(status.get("deadLetters").asInt()).isEqualTo(1);
    assertThat(status.get("tables").findValuesAsText("table"))
        .containsExactly(name("red"), name("green"));
    assertThat(status.findValues("completeThrough")).hasSize(3).allMatch(JsonNode::isTextual);
    scenario.gantry("status", "--wait-until", "2020-01-01", "--table", name("green")).exits(0);
    assertThat(scenario.gantry("scan").exits(2).err()).contains("Name one with --table");
    assertThat(scenario.gantry("scan", "--count", "--table", name("green")).exits(0).out().strip())
        .isEqualTo("12");
    assertThat(scenario.gantry("dead-letters").exits(0).out())
        .contains("1 wrong-type in size", "1 unmatched");
    scenario.gantry("discard", "--all", "--table", name("home")).exits(0);
    scenario.edit("size: int", "size: {type: int, from: other}");
    assertThat(scenario.gantry("replay", "--json").exits(0).json().findValuesAsText("replayed"))
        .containsExactly("0", "1", "0");
    assertThat(
            scenario
                .gantry("maintain", "--json")
                .exits(0)
                .json()
                .findValuesAsText("filesCompacted"))
        .hasSize(3)
        .anyMatch(count -> !count.equals("0"));

    send(topic, 1, "green");
    topic.deleteBefore(0, topic.end());
    scenario.applyRemedy(scenario.gantry("run").stopsBecause("Kafka deleted messages"));
    expected.get("green").subList(12, 18).clear();
    send(topic, 1, "green");
    scenario.catchUp();
    assertThat(ids("green")).isEqualTo(expected.get("green"));
    assertThat(scenario.audit(0).findValues("gaps")).hasSize(3).allMatch(gaps -> gaps.size() == 1);
    table("green").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(scenario.gantry("audit").exits(1).out())
        .contains("6 missing", "Not every table passed");
  }

  @Test
  public void aTableIsOwedAMessageThatATemplateRefused() throws Exception {
    Topic topic = scenario.topic.create(1);
    topic.send(0, "{\"id\":1,\"kind\":\"日本\"}");
    writeJob(
        "topic: " + topic.name,
        "tables:\n  - name: 'DB.by_{kind}'\n  - {name: DB.every, columns: {id: bigint}}\n");
    scenario.catchUp();
    table("every").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    assertThat(scenario.audit(1, "--table", name("every")).get("missing").asInt()).isOne();
  }

  @Test
  public void topicsAndPartitionsComeAndGoWhileTheJobRuns() throws Exception {
    Topic early = scenario.topicNamed(scenario.name + ".early").create(1);
    send(early, 1, "early");
    writeJob("topic-pattern: '" + scenario.name + "\\.(.+)'", "tables:\n  - name: 'DB.{1}'\n");
    Child job = awaitTables(scenario.gantry("run"), "early");

    Topic late = scenario.topicNamed(scenario.name + ".late").create(2);
    early.addPartitions(2);
    send(late, 2, "late");
    send(early, 2, "early");
    awaitTables(job, "early", "late");
    scenario.audit(0);
    early.delete();
    send(late, 2, "late");

    assertThat(awaitTables(job, "early", "late").stop().err())
        .containsOnlyOnce("Reading the topics");
    send(late, 2, "late");
    scenario.catchUp();
    assertThat(ids("late")).isEqualTo(expected.get("late"));
  }

  private void writeJob(String source, String tables) throws IOException {
    Files.writeString(
        scenario.jobFile,
        """
        source:
          %s
          kafka: {bootstrap.servers: '%s'}
        catalog:
          type: hive
          uri: %s
          warehouse: %s
        flink: {execution.checkpointing.interval: 500ms}
        %s%s"""
            .formatted(
                source,
                scenario.servers.broker().address(),
                scenario.servers.metastoreUri(),
                scenario.servers.warehouse(),
                tables.startsWith("tables") ? "routing: {home: DB.home}\n" : "",
                tables)
            .replace("DB.", name("")));
  }

  /** Six messages of each kind, over the first partitions. */
  private void send(Topic topic, int partitions, String... kinds) throws Exception {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      for (String kind : kinds) {
        expected.computeIfAbsent(kind, first -> new ArrayList<>()).add(++lastId);
        records.add(
            topic.record(i % partitions, "{\"id\":%d,\"kind\":\"%s\"}".formatted(lastId, kind)));
      }
    }
    topic.send(records);
  }

  private Child awaitTables(Child job, String... kinds) throws IOException {
    for (String kind : kinds) {
      job.runsUntil(
          kind + " has caught up",
          () ->
              scenario.catalog.tableExists(TableIdentifier.parse(name(kind)))
                  && ids(kind).size() >= expected.get(kind).size());
      assertThat(ids(kind)).isEqualTo(expected.get(kind));
    }
    return job;
  }

  private List<Long> ids(String kind) throws IOException {
    return OtherTool.rows(table(kind)).stream()
        .map(row -> (Long) row.getField("id"))
        .sorted()
        .toList();
  }

  private Table table(String kind) {
    return scenario.catalog.loadTable(TableIdentifier.parse(name(kind)));
  }

  private String name(String table) {
    return scenario.name + "_db." + table;
  }
}
