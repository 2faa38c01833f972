package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Contents;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Topic;
import dev.gantry.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** A broker comes back without the end of its log, and producers write on. */
public class LogCutIT {
  @Rule public final Scenario scenario = new Scenario(Servers.Own.BROKER);

  private Path backup;

  @Before
  public void startBroker() throws IOException {
    scenario.servers.broker().start();
  }

  @Test
  public void theCutIsFoundAtItsOffsetHoweverFarTheLogHasGrown() throws Exception {
    Topic topic = scenario.topic.create(1);
    topic.send(900);
    backUp();
    sendRows(100);
    scenario.catchUp();
    Contents expected = Contents.of(topic);

    restore();
    sendRows(50);
    scenario.gantry("run").stopsBecause("cut at offset 900\n");
    assertThat(scenario.gantry("resolve", "--resume-at", topic.name + ":0:950").exits(2).err())
        .contains("cut at offset 900", "would skip messages");

    sendRows(200);
    assertThat(scenario.gantry("status").exits(0).out()).contains("runbooks/log-truncated.md");
    scenario.gantry("audit").stopsBecause("cut at offset 900\n");
    scenario.applyRemedy(scenario.gantry("run").stopsBecause("cut at offset 900\n"));
    scenario.catchUp();
    addFrom(900, expected);
    scenario.assertHolds(expected);
  }

  @Test
  public void aRunningJobFindsItToo() throws Exception {
    scenario.topic.create(1).send(90);
    backUp();
    sendRows(10);
    Child job = scenario.awaitCaughtUp(scenario.gantry("run"));
    Contents expected = Contents.of(scenario.topic);

    job.signal("STOP");
    restore();
    sendRows(50);
    job.signal("CONT");

    job.stopsBecause("cut at offset 90\n");
    scenario.assertHolds(expected);
  }

  @Test
  public void aNewLeaderIsNoCutAndWhereKafkaCannotPlaceOneNoOffsetIsAdvised() throws Exception {
    Topic topic = scenario.topic.create(1);
    topic.send(10);
    backUp();
    // The last record is the old leader's, and the marker after it the new one's.
    try (KafkaProducer<byte[], byte[]> producer =
        topic.producer(Map.of("transactional.id", topic.name, "transaction.timeout.ms", 600_000))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(topic.record(0, Topic.pass())).get();
      scenario.servers.broker().stop();
      scenario.servers.broker().start();
      producer.commitTransaction();
    }
    Wait.until("the marker is written", () -> topic.end() == 12);
    scenario.catchUp();
    scenario.servers.broker().stop();
    scenario.servers.broker().start();
    scenario.audit(0);
    scenario.assertExact();

    restore();
    sendRows(20);

    Child stopped =
        scenario.gantry("run").stopsBecause("cut at offset 10 or before; Kafka cannot say where");
    assertThat(stopped.err()).contains("--resume-at " + topic.name + ":0:OFFSET");
  }

  /** With a producer of its own, since the broker forgets the sequence numbers that it loses. */
  private void sendRows(int count) throws Exception {
    try (KafkaProducer<byte[], byte[]> producer = scenario.topic.producer(Map.of())) {
      for (var receipt :
          Stream.generate(() -> producer.send(scenario.topic.record(0, Topic.pass())))
              .limit(count)
              .toList()) {
        receipt.get();
      }
    }
  }

  private void addFrom(long offset, Contents contents) {
    scenario.topic.read(
        record -> {
          if (record.offset() >= offset) {
            contents.add(record);
          }
        });
  }

  private void backUp() throws IOException {
    backup = scenario.newFolder().toPath();
    FileUtils.copyDirectory(
        partitionFolder(), backup.toFile(), file -> !file.getName().endsWith("index"));
  }

  private void restore() throws IOException {
    scenario.servers.broker().stop();
    FileUtils.deleteDirectory(partitionFolder());
    FileUtils.copyDirectory(backup.toFile(), partitionFolder());
    scenario.servers.broker().start();
  }

  private File partitionFolder() {
    return scenario
        .servers
        .broker()
        .folder()
        .resolve("data/" + scenario.topic.name + "-0")
        .toFile();
  }
}
