package dev.gantry.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.sandbox.Checkout;
import dev.gantry.sandbox.QuickStart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Flink's own distribution, as it comes: a JobManager and TaskManagers in JVMs of their own. */
public final class FlinkCluster {
  public final FlinkRest rest;
  public final List<Child> taskManagers = new ArrayList<>();
  public final Path configuration;
  public final Map<String, String> environment = new HashMap<>();
  public Child jobManager;

  private final Scenario owner;

  /** The test at work, which is the owner unless the cluster is lent. */
  private Scenario scenario;

  /**
   * Starts nothing yet. The processes take the scenario's environment as it is now, and end with
   * it.
   */
  public FlinkCluster(Scenario scenario, String... settings) throws Exception {
    this(scenario, FlinkClasses.before(settings), FlinkClasses.HELPER_FLAG);
  }

  FlinkCluster(Scenario scenario, List<String> settings, String helperFlag) throws IOException {
    this.owner = scenario;
    this.scenario = scenario;
    this.rest = new FlinkRest(Ports.free());
    this.configuration = scenario.newFolder().toPath();
    for (String file : List.of("log4j-console.properties", "log4j-cli.properties")) {
      Files.copy(Tools.installed("flink/conf/" + file), configuration.resolve(file));
    }
    Matcher opens =
        Pattern.compile("all: (--add.*)")
            .matcher(Files.readString(Tools.installed("flink/conf/config.yaml")));
    assertThat(opens.find()).isTrue();
    // Pekko's usual tick of 10 ms is a twentieth of all that such a cluster does.
    Files.writeString(
        configuration.resolve("config.yaml"),
        """
        env.java.opts.all: %s -Dpekko.scheduler.tick-duration=50ms -Djava.io.tmpdir=%s
        rest.port: %d
        jobmanager.rpc.port: %d
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.bind-host: 127.0.0.1
        jobmanager.memory.process.size: 1200m
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        taskmanager.numberOfTaskSlots: 4
        taskmanager.memory.process.size: 1728m
        taskmanager.memory.managed.size: 32m
        taskmanager.load-balance.mode: SLOTS
        heartbeat.interval: 1s
        """
                .formatted(opens.group(1), scenario.newFolder(), rest.port(), Ports.free())
            + String.join("\n", settings)
            + "\n");
    environment.putAll(scenario.environment);
    // Unlike env.java.opts, this also reaches the scripts' helper JVMs.
    environment.put("JDK_JAVA_OPTIONS", String.join(" ", QuickStart.flags()) + " " + helperFlag);
    environment.put("FLINK_CONF_DIR", configuration.toString());
    environment.put("FLINK_LOG_DIR", configuration.toString());
    environment.put("FLINK_PID_DIR", configuration.toString());
  }

  /** Starts what is not running yet. */
  public FlinkCluster startSession(int size) throws Exception {
    if (jobManager == null) {
      jobManager = script(owner, "jobmanager.sh", "start-foreground");
    }
    while (taskManagers.stream().filter(each -> each.process().isAlive()).count() < size) {
      startTaskManager();
    }
    jobManager.runsUntil("the task managers have joined", () -> hasTaskManagers(size));
    return this;
  }

  private boolean hasTaskManagers(int count) throws Exception {
    try {
      return rest.get("/overview").path("taskmanagers").asInt() >= count;
    } catch (IOException notServingYet) {
      return false;
    }
  }

  public void startTaskManager() throws IOException {
    String id = "tm-" + taskManagers.size();
    taskManagers.add(
        script(owner, "taskmanager.sh", "start-foreground", "-Dtaskmanager.resource-id=" + id));
  }

  void lendTo(Scenario borrower) {
    scenario = borrower;
    borrower.borrow(this);
  }

  List<Child> processes() {
    return owner.children;
  }

  /** Waits until every job has ended. */
  public void cancelJobs() {
    jobManager.runsUntil("its jobs have ended", () -> rest.cancelJobs() == 0);
  }

  /** SIGKILL for the TaskManager that runs the committer. */
  public void killCommitter() throws Exception {
    JsonNode job = rest.lastJob();
    JsonNode vertices = job.get("vertices");
    String subtasks =
        "/jobs/"
            + job.get("jid").asText()
            + "/vertices/"
            + vertices.get(vertices.size() - 1).get("id").asText();
    JsonNode[] busy = {null};
    Wait.until(
        "a subtask has had batches",
        () -> {
          for (JsonNode subtask : rest.get(subtasks).get("subtasks")) {
            busy[0] = subtask.at("/metrics/read-records").asLong() > 0 ? subtask : busy[0];
          }
          return busy[0] != null;
        });
    taskManagers
        .get(Integer.parseInt(busy[0].get("taskmanager-id").asText().replace("tm-", "")))
        .kill();
  }

  public String masterFlag() {
    return "--flinkMaster=127.0.0.1:" + rest.port();
  }

  /**
   * Flags that run a command here with no large upload. The job's class loader reads the cluster
   * jar where it lies, while {@link #masterFlag} alone sends some 200 jars.
   */
  public String[] flagsWithNoUpload(String... more) throws IOException {
    Path client = scenario.newFolder().toPath();
    Files.writeString(client.resolve("config.yaml"), "pipeline.classpaths: " + clusterJarUrl());
    return Stream.concat(
            Stream.of(
                masterFlag(),
                "--flinkConfDir=" + client,
                "--filesToStage=" + Scenario.TEST_CLASSES),
            Stream.of(more))
        .toArray(String[]::new);
  }

  private static String clusterJarUrl() {
    return Path.of(Tools.clusterJar()).toUri().toString();
  }

  /** {@code bin/flink}. */
  public Child flink(String... arguments) throws IOException {
    return script("flink", arguments);
  }

  /** {@code flink run -d FLAGS gantry-flink.jar --job=JOB}, which gives the job's id. */
  public String submit(String... flags) throws Exception {
    return jobId(run(Stream.of(List.of("-d"), List.of(flags), List.of(Tools.clusterJar()))));
  }

  /** The same job and class loader, but only the module's own small jar is uploaded. */
  public String submitWithNoUpload(String... flags) throws Exception {
    Path jar =
        Checkout.file("pipeline/target/pipeline-" + System.getProperty("gantry.version") + ".jar");
    List<String> program =
        List.of("-C", clusterJarUrl(), "-c", "dev.gantry.pipeline.cli.FlinkMain", jar.toString());
    return jobId(run(Stream.of(List.of("-d"), List.of(flags), program)));
  }

  /** As {@link #submit}, with a client that stays until the job has caught up. */
  public Child runToTheEnd(String... flags) throws Exception {
    return run(Stream.of(List.of(flags), List.of(Tools.clusterJar(), "--until-caught-up")))
        .exits(0);
  }

  private Child run(Stream<List<String>> parts) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("run"));
    parts.forEach(arguments::addAll);
    arguments.add("--job=" + scenario.jobFile);
    return flink(arguments.toArray(String[]::new));
  }

  public static String jobId(Child submission) throws Exception {
    return submission.prints("(?i)Job ?ID:? (\\p{XDigit}{32})");
  }

  /** {@code flink stop}, which gives the savepoint's path. */
  public String stopWithSavepoint(String jobId, String... flags) throws Exception {
    return flink(
            Stream.of(List.of("stop"), List.of(flags), List.of(jobId))
                .flatMap(List::stream)
                .toArray(String[]::new))
        .prints("Path: (\\S+)");
  }

  /** Waits until a job with no client has committed all that the topic now has. */
  public void awaitCaughtUp() {
    scenario.awaitCaughtUp(jobManager);
  }

  public Child script(String name, String... arguments) throws IOException {
    return script(scenario, name, arguments);
  }

  private Child script(Scenario endingWith, String name, String... arguments) throws IOException {
    return endingWith.start(
        Stream.concat(
                Stream.of(Tools.installed("flink/bin/" + name).toString()), Stream.of(arguments))
            .toList(),
        environment);
  }
}
