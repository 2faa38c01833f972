package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.pipeline.Job;
import dev.gantry.tests.support.AvroTopic;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.FlinkRest;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.SharedCluster;
import dev.gantry.tests.support.Topic;
import dev.gantry.tests.support.Wait;
import java.nio.file.Files;
import java.util.List;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** Classic submission to a session cluster of Flink's own distribution. */
public class SessionClusterIT {
  @ClassRule public static final SharedCluster SHARED = new SharedCluster();

  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void aTaskManagerIsKilledUnderLoadAndAStopFailsTheJobForGood() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 2);
    FlinkRest rest = cluster.rest;
    scenario.topic.create(4).startTrickle();
    Child client = scenario.launch("run", cluster.masterFlag(), "--parallelism=2");
    scenario.awaitCommits(client, 4);

    cluster.killCommitter();
    client.runsUntil(
        "the job restarts", () -> rest.checkpointsOfLastJob().at("/counts/restored").asInt() > 0);
    scenario.awaitCommits(client, 3).kill();
    scenario.awaitCommits(cluster.jobManager, 3);
    scenario.topic.stopTrickle();
    cluster.awaitCaughtUp();
    scenario.assertExact();

    scenario.topic.addPartitions(5);
    scenario.topic.send(4, Topic.pass());
    cluster.awaitCaughtUp();

    long lastRestart = rest.lastJob().at("/timestamps/RESTARTING").asLong();
    Job.read(scenario.jobFile).launch();
    Wait.until("the job fails", () -> rest.lastJob().get("state").asText().equals("FAILED"));
    assertThat(rest.lastJob().at("/timestamps/RESTARTING").asLong()).isEqualTo(lastRestart);
    assertThat(rest.get("/jobs/" + rest.lastJob().get("jid").asText() + "/exceptions").toString())
        .contains("A newer launch has taken over");
    scenario.assertExact();
  }

  @Test
  public void maintainCompactsAtTheParallelismAskedForAndNamesAWrongMaster() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 1);
    scenario.topic.create(4).send(100);
    scenario.catchUp();
    // One run may leave a single file for each date, and so nothing to compact.
    scenario.topic.send(100);
    scenario.catchUp();

    Child maintain =
        scenario.gantry(
            "maintain",
            cluster.flagsWithNoUpload("--json", "--runner=FlinkRunner", "--parallelism=2"));

    assertThat(maintain.exits(0).json().get("filesCompacted").asLong()).isPositive();
    assertThat(cluster.rest.lastJob().get("vertices"))
        .filteredOn(vertex -> vertex.get("name").asText().contains("Maintain/Compact"))
        .extracting(vertex -> vertex.get("parallelism").asInt())
        .containsExactly(2);
    scenario.assertExact();

    String nowhere = "127.0.0.1:" + Ports.free();
    assertThat(
            scenario
                .gantry("maintain", "--runner=FlinkRunner", "--flinkMaster=" + nowhere)
                .exits(3)
                .err())
        .contains("Cannot reach Flink at " + nowhere);
  }

  @Test
  public void aWrongMasterOrJobServerIsNamedBeforeTheTableIsTouched() throws Exception {
    String nowhere = "127.0.0.1:" + Ports.free();
    scenario.topic.create(1);

    assertThat(scenario.gantry("run", "--flinkMaster=" + nowhere).exits(3).err())
        .contains("Cannot reach Flink at " + nowhere);
    assertThat(
            scenario
                .gantry("run", "--runner=PortableRunner", "--jobEndpoint=" + nowhere)
                .exits(3)
                .err())
        .contains("Cannot reach the job server at " + nowhere);
    assertThat(scenario.gantry("run", "--runner=PortableRunner").exits(2).err())
        .contains("--jobEndpoint=HOST:8099");
    assertThat(scenario.catalog.tableExists(scenario.tableName())).isFalse();
  }

  @Test
  public void aCancelThatFlinkDoesNotAnswerIsAFailure() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 1);
    scenario.topic.create(1).send(10);

    Child client = scenario.awaitCaughtUp(scenario.launch("run", cluster.flagsWithNoUpload()));

    cluster.jobManager.signal("STOP");
    try {
      client.process().destroy();

      assertThat(client.exits(3).err()).contains("Could not cancel the job", "flink cancel");
    } finally {
      cluster.jobManager.signal("CONT");
    }
  }

  @Test
  public void theJarHoldsWhatProtobufAndSqlNeed() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 1);
    scenario.topic.create(1);
    try (AvroTopic registry = new AvroTopic(scenario, "where: CHAR_LENGTH(origin) > 0")) {
      scenario.edit(
          "format: avro", "format: protobuf\n  fields: {origin: {type: string, from: $topic}}");
      registry.store.register(
          scenario.topic.name + "-value",
          "PROTOBUF",
          "syntax = 'proto3'; import 'google/type/date.proto'; message Day { google.type.Date day = 1; }",
          List.of());
      String day = "{\"day\":\"2021-03-22\"}\n";
      scenario
          .gantry("send", Files.writeString(scenario.newFile().toPath(), day).toString())
          .exits(0);

      cluster.runToTheEnd("-p", "1");

      assertThat(scenario.gantry("scan", "--json").exits(0).out()).isEqualTo(day);
    }
  }
}
