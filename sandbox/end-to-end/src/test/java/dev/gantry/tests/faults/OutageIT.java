package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Topic;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.junit.Rule;
import org.junit.Test;

/** Services that go away and come back, under one job in a small heap. */
public class OutageIT {
  private static final Duration OUTAGE = Duration.ofMinutes(1);
  private static final int WIDE_ROWS = 100_000;

  @Rule public final Scenario scenario = new Scenario(Servers.Own.values());

  @Test
  public void theJobSaysSoWaitsAndCatchesUp() throws Exception {
    scenario.environment.merge(
        "JAVA_OPTS", " -Xmx384m -XX:+ExitOnOutOfMemoryError", String::concat);
    scenario.servers.start();
    scenario.topic.create(2).startTrickle();
    Child job = scenario.gantry("run");
    scenario.awaitCommits(job, 3);

    holdTheTablesLockUntil(job, "Timed out after");
    scenario.awaitCommits(job, 2);

    scenario.servers.metastore().stop();
    sendMoreThanTheHeapHolds();
    outlasts(job.says("Cannot reach the catalog at " + scenario.servers.metastoreUri()));
    scenario.servers.metastore().start();
    scenario.topic.stopTrickle();
    scenario.reconnect();
    scenario.awaitCaughtUp(job);

    scenario.topic.send(1000);
    scenario.servers.broker().stop();
    outlasts(job.says("Cannot reach the Kafka broker at " + scenario.servers.broker().address()));
    scenario.servers.broker().start();
    scenario.topic.send(1000);

    scenario.awaitCaughtUp(job).says("answer again").stop();
    scenario.assertExact();
    assertThat(scenario.ledger().total().rows()).isGreaterThan(WIDE_ROWS);
  }

  /** 410 MB of random text, which no dictionary makes smaller. */
  private void sendMoreThanTheHeapHolds() {
    Random random = new Random(1);
    byte[] noise = new byte[3072];
    try (var producer = scenario.topic.producer(Map.of("batch.size", 500_000, "linger.ms", 100))) {
      for (int i = 0; i < WIDE_ROWS; i++) {
        random.nextBytes(noise);
        producer.send(
            scenario.topic.record(
                i % 2, Topic.pass().replace("mock", Base64.getEncoder().encodeToString(noise))));
      }
    }
  }

  private static void outlasts(Child job) throws Exception {
    assertThat(job.process().waitFor(OUTAGE.toSeconds(), TimeUnit.SECONDS))
        .as("ended:%n%s", job.err())
        .isFalse();
  }

  private void holdTheTablesLockUntil(Child job, String complaint) throws Exception {
    HiveConf hive = new HiveConf();
    hive.setVar(HiveConf.ConfVars.METASTOREURIS, scenario.servers.metastoreUri());
    HiveMetaStoreClient client = new HiveMetaStoreClient(hive);
    LockComponent table =
        new LockComponent(
            LockType.EXCLUSIVE, LockLevel.TABLE, scenario.tableName().namespace().toString());
    table.setTablename(scenario.tableName().name());
    long lock = client.lock(new LockRequest(List.of(table), "test", "127.0.0.1")).getLockid();
    job.runsUntil(
        "it complains of the lock",
        () -> {
          client.checkLock(lock); // Also keeps it alive.
          return job.err().contains(complaint);
        });
    assertThat(job.err()).contains("waiting for lock");
    client.unlock(lock);
    client.close();
  }
}
