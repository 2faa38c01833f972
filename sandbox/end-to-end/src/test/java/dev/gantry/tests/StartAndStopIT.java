package dev.gantry.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.pipeline.Job;
import dev.gantry.pipeline.job.JobFile;
import dev.gantry.sink.Launch;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Contents;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.Rule;
import org.junit.Test;

/** Starting and stopping, and where a first start begins. */
public class StartAndStopIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void checkpointsAreOnByDefaultAndCannotBeSwitchedOff() throws Exception {
    scenario.topic.create(2).send(100);
    scenario.edit("500ms", "0");
    assertThat(scenario.gantry("run").exits(2).err()).contains("Checkpointing is switched off");
    assertThat(scenario.catalog.tableExists(scenario.tableName())).isFalse();

    scenario.edit("flink:\n  execution.checkpointing.interval: 0\n", "");
    assertThat(scenario.catchUp().err()).contains("a checkpoint every 5 s");
    scenario.assertExact();
  }

  @Test
  public void theFirstRowsDoNotWaitForTheCheckpointInterval() throws Exception {
    scenario.edit("interval: 500ms", "interval: 1000h");
    scenario.topic.create(1).send(0, Topic.pass(), Topic.pass());

    scenario.catchUp();

    scenario.assertExact();
  }

  @Test
  public void latestIsFixedByTheFirstStartEvenIfNothingWasCommitted() throws Exception {
    scenario.topic.create(2).send(100);
    scenario.add("source", "start: latest");
    scenario.edit("500ms", "1h");
    Child first = scenario.launch("run").says("Reading");
    scenario.topic.send(60);
    first.kill();
    assertThat(scenario.ledger().total().rows()).isZero();
    scenario.topic.send(40);

    scenario.edit("1h", "500ms");
    scenario.catchUp();

    scenario.assertHolds(from(50));
  }

  @Test
  public void aTableWithRowsAndNoLedgerNeedsAStart() throws Exception {
    scenario.topic.create(2).send(100);
    Schema schema = JobFile.read(scenario.jobFile).destination().columns().orElseThrow();
    ((SupportsNamespaces) scenario.catalog).createNamespace(scenario.tableName().namespace());
    Table table =
        scenario.catalog.createTable(
            scenario.tableName(),
            schema,
            PartitionSpec.builderFor(schema).identity("snapshotDate").build(),
            Map.of("format-version", "1"));
    List<Record> old =
        List.of(OtherTool.row(table, Topic.pass()), OtherTool.row(table, Topic.pass()));
    OtherTool.append(table, old);

    assertThat(scenario.gantry("run").exits(2).err())
        .contains("rows that Gantry did not write", "source.start");

    scenario.add("source", "start: {offsets: {" + scenario.topic.name + ": {0: 20, 1: 20}}}");
    scenario.catchUp();
    Contents expected = from(20);
    old.forEach(expected::add);
    scenario.assertHolds(expected);
    assertThat(scenario.table().properties()).doesNotContainKey("gantry.created");
  }

  @Test
  public void aTimeOrAGroupCanGiveTheStart() throws Exception {
    Topic byGroup = scenario.anotherTopic().create(1);
    Topic byTime = scenario.topic.create(1);

    byTime
        .admin
        .alterConsumerGroupOffsets(
            "old-job", Map.of(new TopicPartition(byGroup.name, 0), new OffsetAndMetadata(7)))
        .all()
        .get();
    byGroup.send(20);
    Instant cut = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.SECONDS);
    byTime.send(
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    new ProducerRecord<byte[], byte[]>(
                        byTime.name,
                        0,
                        cut.toEpochMilli() + i - 7,
                        null,
                        Topic.pass().getBytes(UTF_8)))
            .toList());

    String start = "start: " + LocalDateTime.ofInstant(cut, ZoneId.of("Asia/Shanghai"));
    scenario.add("source", start);
    Job.read(scenario.jobFile).launch();
    scenario.edit(start, "start: group-offsets");
    scenario.edit("topic: " + byTime.name, "topic: [" + byTime.name + ", " + byGroup.name + "]");
    scenario.edit("group.id: ", "group.id: old-job #");
    Launch launch = Job.read(scenario.jobFile).launch();

    assertThat(launch.positions(byTime.name).get(0).nextOffset()).isEqualTo(7);
    assertThat(launch.positions(byGroup.name).get(0).nextOffset()).isEqualTo(7);
  }

  @Test
  public void aSignalStopsTheJobWithASummaryAndLeavesNoProcess() throws Exception {
    scenario.topic.create(2).startTrickle();
    for (String signal : List.of("TERM", "INT")) {
      // A shell starts its background jobs with SIGINT ignored; a terminal would not.
      Child job =
          scenario.start(
              List.of(
                  "env", "--default-signal=INT", "bin/gantry", "run", scenario.jobFile.toString()));
      scenario.awaitCommits(job, 3);
      List<ProcessHandle> children = job.process().descendants().toList();

      job.signal(signal);

      assertThat(job.exitsWithin(Duration.ofSeconds(15), 0).out())
          .matches("Stopped after \\d+ s: [\\d,]+ rows committed, .*\n");
      assertThat(children).noneMatch(ProcessHandle::isAlive);
    }
    scenario.topic.stopTrickle();
    scenario.catchUp();
    scenario.assertExact();
  }

  private Contents from(long offset) {
    Contents contents = new Contents();
    scenario.topic.read(
        record -> {
          if (record.offset() >= offset) {
            contents.add(record);
          }
        });
    return contents;
  }
}
