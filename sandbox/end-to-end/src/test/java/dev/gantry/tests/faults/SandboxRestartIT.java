package dev.gantry.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import java.net.URI;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** {@code gantry sandbox}, stopped and started again. */
public class SandboxRestartIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void aRunningServerIsNotStartedASecondTime() {
    assertThatThrownBy(scenario.servers::start).hasMessageContaining("is running already");
  }

  @Test
  public void theSandboxKeepsItsDataOverARestart() throws Exception {
    String kafka = String.valueOf(Ports.free());
    String metastore = String.valueOf(Ports.free());
    String registryPort = String.valueOf(Ports.free());
    String registry = "http://127.0.0.1:" + registryPort;
    List<String> command =
        List.of(
            "bin/gantry",
            "sandbox",
            "--dir",
            scenario.newFolder("a folder; its own").toString(),
            "--kafka-port",
            kafka,
            "--metastore-port",
            metastore,
            "--registry-port",
            registryPort);
    scenario.edit(scenario.servers.broker().address(), "127.0.0.1:" + kafka);
    scenario.edit(scenario.servers.metastore().address(), "127.0.0.1:" + metastore);
    scenario.edit(scenario.servers.warehouse(), scenario.newFolder().toString());

    Child first = scenario.start(command);
    first.runsUntil("it is ready", () -> first.out().startsWith("ready"));
    scenario
        .start(
            List.of(
                "bin/gantry",
                "generate",
                "-t",
                scenario.topic.name,
                "-e",
                "merge",
                "-r",
                "7",
                "-b",
                "127.0.0.1:" + kafka))
        .exits(0);
    assertThat(first.out()).endsWith(" registry=" + registry + "\n");
    String sendAvro = "bin/gantry generate -t avro --format avro -b 127.0.0.1:%s --registry %s";
    scenario.start(List.of(sendAvro.formatted(kafka, registry).split(" "))).exits(0);
    scenario.catchUp("--runner=DirectRunner");
    List<ProcessHandle> servers = first.process().children().toList();
    first.process().destroy();
    first.process().waitFor();
    assertThat(servers).hasSize(2).noneMatch(ProcessHandle::isAlive);

    Child second = scenario.start(command);
    second.runsUntil("it is ready", () -> second.out().startsWith("ready"));
    assertThat(scenario.launch("scan", "--count").exits(0).out()).isEqualTo("7\n");
    assertThat(scenario.launch("peek", "--json").exits(0).out()).hasLineCount(7);
    assertThat(URI.create(registry + "/schemas/ids/1").toURL().openStream())
        .asString(UTF_8)
        .contains("avro-value");
  }
}
