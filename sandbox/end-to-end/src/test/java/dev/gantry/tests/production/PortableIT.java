package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.sink.ledger.StoredLedger;
import dev.gantry.tests.support.AvroTopic;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.Faults.Fault;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.FlinkRest;
import dev.gantry.tests.support.JobServer;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.SharedCluster;
import dev.gantry.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** Portable submission, through Beam's job server and as a jar. */
public class PortableIT {
  @ClassRule public static final SharedCluster SHARED = new SharedCluster();

  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void aBacklogCommitsInStepsAndATaskManagerIsKilledUnderLoad() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 2);
    scenario.topic.create(4);
    scenario.generate("-e merge -r 300000 --from 2021-03-22 --step 0.5").exits(0);
    scenario.topic.startTrickle();

    Child client = run(cluster, "--parallelism=2");
    scenario.awaitCommits(client, 2);
    assertThat(scenario.table().snapshots())
        .anyMatch(
            snapshot -> {
              long rows = StoredLedger.totalRecords(snapshot);
              return rows > 0 && rows < 300_000;
            });
    cluster.killCommitter();
    client.runsUntil(
        "the job restarts",
        () -> cluster.rest.checkpointsOfLastJob().at("/counts/restored").asInt() > 0);
    scenario.awaitCommits(client, 3);
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(client).stop();

    scenario.assertExact();
    Wait.until(
        "the job is cancelled",
        () -> cluster.rest.lastJob().get("state").asText().equals("CANCELED"));
  }

  @Test
  public void aCallbackRunsEarlyAndThenTheTaskFails() throws Exception {
    Faults faults = scenario.faults();
    FlinkCluster cluster = SHARED.lendTo(scenario, 2);
    scenario.topic.create(2).startTrickle();
    Child client =
        run(
            cluster,
            "--parallelism=1",
            "--maxBundleTimeMills=300",
            "--minPauseBetweenCheckpoints=4000");
    scenario.awaitCommits(client, 2);

    client.runsUntil(
        "a commit holds rows that no checkpoint does",
        () -> commitsEarly(client, faults, cluster.rest));
    cluster.killCommitter();
    scenario.topic.stopTrickle();

    client.runsUntil(
        "the job restarts",
        () -> cluster.rest.checkpointsOfLastJob().at("/counts/restored").asInt() > 0);
    scenario.topic.send(100);
    scenario.awaitCaughtUp(client).stop();
    scenario.assertExact();
  }

  @Test
  public void avroSchemasAndCompiledSqlReachTheWorker() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 1);
    scenario.topic.create(2);
    try (AvroTopic orders = new AvroTopic(scenario, "where: CHAR_LENGTH(origin) > 0")) {
      scenario.edit("source:\n", "source:\n  fields: {origin: {type: string, from: $topic}}\n");
      orders.sendUpTo(1);

      Child client = scenario.awaitCaughtUp(run(cluster, "--parallelism=1"));
      orders.sendUpTo(3);
      scenario.awaitCaughtUp(client).stop();

      orders.assertExact(0);
    }
  }

  @Test
  public void aSelfContainedJarRunsWithNoClientAndNoJobFile() throws Exception {
    FlinkCluster cluster = SHARED.lendTo(scenario, 1);
    JobServer server = JobServer.forJars(scenario);
    Path jar = scenario.getRoot().toPath().resolve("portable.jar");
    scenario.topic.create(2).send(500);

    scenario
        .launch(
            "run",
            "--runner=PortableRunner",
            server.endpointFlag(),
            "--defaultEnvironmentType=EMBEDDED",
            "--parallelism=2",
            "--outputExecutablePath=" + jar)
        .exits(0);
    server.process().kill();
    Files.delete(scenario.jobFile);
    FlinkCluster.jobId(cluster.flink("run", "-d", jar.toString()));

    cluster.awaitCaughtUp();
    scenario.topic.send(500);
    cluster.awaitCaughtUp();
    scenario.assertExact();
  }

  /**
   * Holds the committer up while the reader passes a checkpoint and reads on. Says whether that
   * checkpoint's callback then committed messages that were sent after the reader had passed it.
   */
  private boolean commitsEarly(Child client, Faults faults, FlinkRest rest) throws Exception {
    faults.strike(client, Fault.WAITS);
    client.runsUntil(
        "only the committer has yet to pass a checkpoint",
        () -> {
          JsonNode latest = rest.checkpointsOfLastJob().at("/history/0");
          return latest.path("num_acknowledged_subtasks").asInt()
              == latest.path("num_subtasks").asInt() - 1;
        });
    long checkpoint = rest.checkpointsOfLastJob().at("/history/0/id").asLong();
    long passed = scenario.topic.end();
    client.runsUntil("more is sent", () -> scenario.topic.end() > passed + 400);
    faults.release();
    scenario.awaitCommits(client, 1);
    client.runsUntil(
        "the checkpoint's callback has run",
        () -> scenario.committedOffsets() > passed || lastCompleted(rest) > checkpoint);
    return lastCompleted(rest) == checkpoint;
  }

  private static long lastCompleted(FlinkRest rest) throws Exception {
    return rest.checkpointsOfLastJob().at("/latest/completed/id").asLong();
  }

  /** The worker lives in the client, so it and its cached readers outlive a TaskManager. */
  private Child run(FlinkCluster cluster, String... flags) throws IOException {
    return scenario.launch(
        "run",
        Stream.concat(
                Stream.of(
                    "--runner=PortableRunner",
                    SHARED.jobServer().endpointFlag(),
                    cluster.masterFlag(),
                    "--defaultEnvironmentType=LOOPBACK"),
                Stream.of(flags))
            .toArray(String[]::new));
  }
}
