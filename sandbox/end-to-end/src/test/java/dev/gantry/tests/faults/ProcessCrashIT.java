package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.table.FileRows;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.Faults.Fault;
import dev.gantry.tests.support.Scenario;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.Rule;
import org.junit.Test;

/** Processes, tasks and commits that fail. */
public class ProcessCrashIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void tenKillsWithNoStateAndNoGroup() throws Exception {
    Random random = new Random(2);
    scenario.edit("group.id:", "# group.id:");
    scenario.topic.create(4).startTrickle();
    for (int kill = 0; kill < 10; kill++) {
      Child job = scenario.launch("run", "--parallelism=" + (1 + kill % 3));
      // One commit is the launch's own, so some kills come before any row.
      scenario.awaitCommits(job, 1 + random.nextInt(3));
      assertThat(job.process().waitFor(random.nextInt(600), TimeUnit.MILLISECONDS))
          .as(job.err())
          .isFalse();
      job.kill();
    }
    scenario.topic.stopTrickle();
    scenario.catchUp();
    scenario.assertExact();
  }

  @Test
  public void aTaskFailsBetweenCheckpointAndCommitAndNoMoreInputComes() throws Exception {
    Faults faults = scenario.faults();
    scenario.topic.create(2).send(500);
    faults.arm(Fault.FAILS_THE_TASK);

    assertThat(scenario.catchUp().err()).contains("A task failed (injected: the task failed)");

    scenario.assertExact();
  }

  @Test
  public void commitsFailOrLandWithoutSayingSo() throws Exception {
    Faults faults = scenario.faults();
    scenario.topic.create(2).startTrickle();
    Child job = scenario.gantry("run");
    for (Fault fault : Faults.FAILED_OR_UNCERTAIN_COMMITS) {
      faults.strike(job, fault);
      scenario.awaitCommits(job, 2);
    }
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(job).stop();

    scenario.assertExact();
    assertThat(job.err())
        .contains(
            "Cannot commit (injected: the commit failed)",
            "Commits work again",
            "no batch starts at");
    Table table = scenario.table();
    for (Snapshot snapshot : table.snapshots()) {
      assertThat(FileRows.plan(table.newScan().useSnapshot(snapshot.snapshotId())))
          .allMatch(task -> table.io().newInputFile(task.file().location()).exists());
    }
  }
}
