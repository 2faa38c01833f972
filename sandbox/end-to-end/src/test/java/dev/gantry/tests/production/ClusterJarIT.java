package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Rule;
import org.junit.Test;

/** The cluster jar under Flink's own tools: savepoints, class loaders and high availability. */
public class ClusterJarIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void threeSubmissionsOfTheJarWithASavepointLeakNoClassLoader() throws Exception {
    FlinkCluster cluster = new FlinkCluster(scenario);
    // As in production, so that a clash between the jar's classes and Flink's would show.
    cluster.environment.put("FLINK_ENV_JAVA_OPTS_TM", "-XX:+BytecodeVerificationRemote");
    // Soft references are dropped at once, so that only a leak keeps a class loader.
    cluster.environment.merge("JDK_JAVA_OPTIONS", " -XX:SoftRefLRUPolicyMSPerMB=0", String::concat);
    cluster.startSession(2);
    scenario.topic.create(4).startTrickle();

    String first = cluster.submit("-p", "2");
    scenario.awaitCommits(cluster.jobManager, 3);
    assertThat(jobLoadersIn(cluster.taskManagers.get(0))).isOne();
    String savepoint =
        cluster.stopWithSavepoint(
            first, "--savepointPath", scenario.newFolder().toURI().toString());

    String second = cluster.submitWithNoUpload("-p", "3", "-s", savepoint);
    scenario.awaitCommits(cluster.jobManager, 3);
    assertThat(cluster.rest.lastJob().get("vertices"))
        .allMatch(vertex -> vertex.get("parallelism").asInt() == 3);
    assertThat(cluster.rest.checkpointsOfLastJob().at("/latest/restored/external_path").asText())
        .isEqualTo(savepoint);
    cluster.flink("cancel", second).exits(0);

    scenario.topic.stopTrickle();
    assertThat(cluster.runToTheEnd("-p", "2").out()).contains("Caught up after");
    scenario.assertExact();

    // Java 17 caches the last record class that it linked (JDK-8078641), so one job stays.
    for (Child jvm : List.of(cluster.jobManager, cluster.taskManagers.get(0))) {
      jvm.runsUntil("the jobs' classes are unloaded", () -> jobLoadersIn(jvm) <= 1);
    }
  }

  @Test
  public void anApplicationClusterRecoversItsJobAndMainDoesNotStopIt() throws Exception {
    int port = Ports.free();
    Child zooKeeper =
        Tools.java(
            scenario,
            Tools.installed("flink/lib") + "/*",
            "-Dzookeeper.admin.enableServer=false",
            "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
            Files.writeString(
                scenario.newFile().toPath(),
                "clientPortAddress=127.0.0.1\nclientPort=%d\ntickTime=1000\ndataDir=%s\n"
                    .formatted(port, scenario.newFolder())));
    Tools.awaitPort(zooKeeper, port);
    FlinkCluster cluster =
        new FlinkCluster(
            scenario,
            "high-availability.type: zookeeper",
            "high-availability.zookeeper.quorum: 127.0.0.1:" + port,
            "high-availability.zookeeper.client.session-timeout: 10s",
            "high-availability.storageDir: " + scenario.newFolder().toURI(),
            "execution.checkpointing.dir: " + scenario.newFolder().toURI());
    String[] application = {
      "start-foreground",
      "--jars",
      "file://" + Tools.clusterJar(),
      "--job-classname",
      "dev.gantry.pipeline.cli.FlinkMain",
      scenario.jobFile.toString()
    };
    scenario.topic.create(2).startTrickle();
    Child first = cluster.script("standalone-job.sh", application);
    cluster.startTaskManager();
    scenario.awaitCommits(first, 4).kill();

    Child second = cluster.script("standalone-job.sh", application);
    second.runsUntil(
        "main has run again", () -> second.out().contains("was recovered successfully"));
    scenario.awaitCommits(second, 3);
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(second);
    scenario.assertExact();
  }

  /** Counts after a full collection. */
  private int jobLoadersIn(Child jvm) throws Exception {
    String jcmd = Path.of(Checkout.java()).resolveSibling("jcmd").toString();
    String histogram =
        scenario
            .start(List.of(jcmd, String.valueOf(jvm.process().pid()), "GC.class_histogram"))
            .exits(0)
            .out();
    assertThat(histogram).contains("java.lang.String");
    Matcher line =
        Pattern.compile("(\\d+) +\\d+ +org.apache.flink.util.ChildFirstClassLoader\\s")
            .matcher(histogram);
    return line.find() ? Integer.parseInt(line.group(1)) : 0;
  }
}
