package dev.gantry.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.pipeline.Job;
import dev.gantry.sink.ledger.Ledger;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.junit.Rule;
import org.junit.Test;

/** The commands as a user meets them. */
public class CommandsIT {
  private static final Duration PROMISED_FOR_A_WRONG_ADDRESS = Duration.ofSeconds(30);

  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void peekAndScanShowChineseInAnAsciiLocale() throws Exception {
    scenario.environment.putAll(Map.of("LANG", "C", "LC_ALL", "C"));
    scenario
        .topic
        .create(1)
        .send(
            0,
            Topic.pass(1, 1000, "20210322"),
            "{\"direction\":1.5}",
            Topic.pass(2, 2000, "20210323"));

    Child peek = scenario.gantry("peek").exits(0);
    assertThat(peek.out().lines())
        .hasSize(3)
        .element(1)
        .asString()
        .startsWith("晋B00001  1           G0092");
    assertThat(peek.out()).startsWith("carPlate  plateColor  siteNo");
    assertThat(peek.err()).contains(":0:1 is refused: direction: 1.5 is not a whole number");
    assertThat(scenario.catalog.tableExists(scenario.tableName())).isFalse();
    assertThat(scenario.topic.admin.listConsumerGroups().all().get())
        .noneMatch(group -> scenario.topic.name.startsWith(group.groupId() + "-"));

    scenario.catchUp("--runner=DirectRunner");

    // Through a script, so that the argument's bytes do not depend on this JVM's own locale.
    Path script =
        Files.writeString(
            scenario.newFile().toPath(), "bin/gantry scan \"$1\" --where carplate=晋B00002 --json");
    assertThat(
            scenario
                .start(List.of("sh", script.toString(), scenario.jobFile.toString()))
                .exits(0)
                .out())
        .isEqualTo(Topic.pass(2, 2000, "20210323") + "\n");
    assertThat(
            scenario.gantry("scan", "--count", "--where", "snapshotTimestamp=1000").exits(0).out())
        .isEqualTo("1\n");
    Record letter = OtherTool.rows(scenario.deadLetterTable()).get(0);
    assertThat(List.of("offset", "field", "code"))
        .map(letter::getField)
        .containsExactly(1L, "direction", "loses-precision");
  }

  @Test
  public void aWrongAddressOrTopicIsNamedBeforeTheJobStarts() throws Exception {
    String nowhere = "127.0.0.1:" + Ports.free();
    assertThat(scenario.gantry("run").exits(2).err())
        .contains("has no topic " + scenario.topic.name);

    scenario.topic.create(1);
    scenario.edit(scenario.servers.metastore().address(), nowhere);
    assertThat(scenario.launch("run").exitsWithin(PROMISED_FOR_A_WRONG_ADDRESS, 3).err())
        .contains("Cannot reach the catalog at thrift://" + nowhere, "Connection refused")
        .hasLineCount(1);

    scenario.edit(scenario.servers.broker().address(), nowhere);
    assertThat(scenario.launch("run").exitsWithin(PROMISED_FOR_A_WRONG_ADDRESS, 3).err())
        .contains("Cannot reach the Kafka broker at " + nowhere)
        .hasLineCount(1);
  }

  @Test
  public void aMistakeInALaunchLeavesTheRunningOneInPlace() throws Exception {
    scenario.topic.create(1);
    Job.read(scenario.jobFile).launch();
    Ledger before = scenario.ledger();

    assertThat(scenario.gantry("run", "--paralelism=2").exits(2).err())
        .contains("paralelism", "parallelism");
    scenario.edit("direction: int", "direction: string");
    assertThat(scenario.gantry("run").exits(2).err())
        .contains("its column direction is int, not string");

    assertThat(scenario.ledger()).isEqualTo(before);
  }
}
