package dev.gantry.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Scenario;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.Snapshot;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.Rule;
import org.junit.Test;

/** The road-camera job on its ordinary days. */
public class SeedJobIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void oneSnapshotForEachCheckpointAndNoneWhileIdle() throws Exception {
    Path checkpoints = scenario.newFolder().toPath();
    scenario.add(
        "flink",
        "state.backend: filesystem",
        "state.checkpoints.dir: " + checkpoints.toUri(),
        "state.savepoints.dir: " + scenario.newFolder().toURI(),
        "state.backend.incremental: false");
    scenario.topic.create(6).startTrickle();
    Child job = scenario.gantry("run", "--parallelism=3");
    scenario.awaitCommits(job, 10);
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(job);

    List<Snapshot> snapshots = new ArrayList<>();
    scenario.table().snapshots().forEach(snapshots::add);
    long checkpoint = lastCheckpoint(checkpoints);
    assertThat(snapshots.size() - 1L)
        .as("snapshots after the launch's own")
        .isLessThanOrEqualTo(checkpoint);
    assertThat(snapshots)
        .as("a snapshot has the files of all three writers, for two dates")
        .anyMatch(
            snapshot ->
                Integer.parseInt(snapshot.summary().getOrDefault("added-data-files", "0")) >= 5);

    job.runsUntil("five idle checkpoints", () -> lastCheckpoint(checkpoints) >= checkpoint + 5)
        .stop();
    assertThat(scenario.table().snapshots()).hasSameSizeAs(snapshots);
    scenario.assertExact();
    var group =
        scenario
            .topic
            .admin
            .listConsumerGroupOffsets(scenario.topic.name.replace("-0", ""))
            .partitionsToOffsetAndMetadata()
            .get();
    assertThat(group.values().stream().mapToLong(OffsetAndMetadata::offset).sum())
        .isEqualTo(scenario.topic.end());
  }

  @Test
  public void directRunnerLandsTheSameAndHiveGetsItsEntry() throws Exception {
    scenario.topic.create(3).send(3000);
    scenario.topic.startTrickle();
    Child job = scenario.gantry("run", "--runner=DirectRunner");
    // Enough bundles for DirectRunner to have made some of its readers again.
    scenario.awaitCommits(job, 40);
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(job).stop();
    scenario.assertExact();

    HiveConf hive = new HiveConf();
    hive.setVar(HiveConf.ConfVars.METASTOREURIS, scenario.servers.metastoreUri());
    HiveMetaStoreClient client = new HiveMetaStoreClient(hive);
    var entry =
        client.getTable(scenario.tableName().namespace().toString(), scenario.tableName().name());
    client.close();
    assertThat(entry.getParameters())
        .containsEntry("storage_handler", "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler")
        .containsEntry("gantry.created", "true");
    assertThat(entry.getSd().getSerdeInfo().getSerializationLib())
        .isEqualTo("org.apache.iceberg.mr.hive.HiveIcebergSerDe");
    assertThat(entry.getSd().getCols())
        .hasSize(9)
        .extracting(FieldSchema::getName)
        .startsWith("carplate", "platecolor");
  }

  private static long lastCheckpoint(Path folder) {
    return Stream.of(folder.toFile().listFiles())
        .flatMap(job -> Stream.of(job.list()))
        .filter(name -> name.startsWith("chk-"))
        .mapToLong(name -> Long.parseLong(name.substring(4)))
        .max()
        .orElse(0);
  }
}
