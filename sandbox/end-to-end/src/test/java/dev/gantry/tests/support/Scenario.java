package dev.gantry.tests.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.sandbox.Checkout;
import dev.gantry.sandbox.QuickStart;
import dev.gantry.sandbox.Sandbox;
import dev.gantry.sink.deadletter.DeadLetterTable;
import dev.gantry.sink.ledger.Ledger;
import dev.gantry.sink.ledger.PartitionEntry;
import dev.gantry.sink.ledger.StoredLedger;
import dev.gantry.sink.ledger.TopicEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.TestWatcher;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;

/** One test's topic, table and job file, and the processes that it starts. */
public final class Scenario extends TemporaryFolder {
  private static final AtomicInteger NEXT = new AtomicInteger();

  static final Path TEST_CLASSES = Checkout.file("sandbox/end-to-end/target/test-classes");

  public final Map<String, String> environment = new HashMap<>();
  private Map<String, String> usualEnvironment = Map.of();
  private final Set<Servers.Own> ownServers;
  private final List<FlinkCluster> borrowed = new ArrayList<>();
  final List<Child> children = new ArrayList<>();
  private final List<Topic> topics = new ArrayList<>();
  public final String name = "case" + NEXT.incrementAndGet();
  public Sandbox servers;
  public Topic topic;
  public Catalog catalog;
  public Path jobFile;

  /** A test that names servers of its own must start them. */
  public Scenario(Servers.Own... ownServers) {
    this.ownServers = Set.of(ownServers);
  }

  /** A failed test leaves its processes' output in target/failed. */
  @Override
  public Statement apply(Statement test, Description description) {
    TestWatcher keeper =
        new TestWatcher() {
          @Override
          protected void failed(Throwable failure, Description failed) {
            String folder = failed.getTestClass().getSimpleName() + "." + failed.getMethodName();
            Path kept = Checkout.file("sandbox/end-to-end/target/failed/" + folder);
            List<Child> all = new ArrayList<>(children);
            borrowed.forEach(cluster -> all.addAll(cluster.processes()));
            for (int i = 0; i < all.size(); i++) {
              all.get(i).copyOutput(kept.resolve(i + ".txt"));
            }
          }
        };
    return new Admission()
        .apply(super.apply(keeper.apply(test, description), description), description);
  }

  @Override
  protected void before() throws Throwable {
    prepare();
    SharedClasses.update();
    SharedClasses.FLAGS.forEach(flag -> environment.merge("JAVA_OPTS", " " + flag, String::concat));
    usualEnvironment = Map.copyOf(environment);
  }

  void prepare() throws Exception {
    create();
    servers = Servers.with(ownServers);
    topic = anotherTopic();
    useCatalog(
        Map.of("type", "hive", "uri", servers.metastoreUri(), "warehouse", servers.warehouse()),
        new Configuration());
    jobFile = getRoot().toPath().resolve("job.yaml");
    useExample("merge");
    environment.put(
        "JAVA_OPTS",
        "-Xmx1g " + String.join(" ", QuickStart.flags()) + " -Djava.io.tmpdir=" + newFolder());
    environment.put("GANTRY_CLASSPATH", TEST_CLASSES.toString());
    environment.put("GANTRY_CACHE", ""); // No test makes an archive in the home folder.
  }

  @Override
  protected void after() {
    for (Child child : children) {
      child.process().descendants().forEach(ProcessHandle::destroyForcibly);
      child.kill();
    }
    topics.forEach(Topic::close);
    Servers.release(servers, ownServers);
    borrowed.forEach(FlinkCluster::cancelJobs);
    super.after();
  }

  void borrow(FlinkCluster cluster) {
    borrowed.add(cluster);
  }

  /** Where the test looks for the table. The job file is not changed. */
  public void useCatalog(Map<String, String> settings, Configuration hadoop) {
    catalog = CatalogUtil.buildIcebergCatalog("test", settings, hadoop);
  }

  /** After the metastore has been restarted, the first calls find their connections dead. */
  public void reconnect() {
    await().atMost(Wait.LIMIT).ignoreExceptions().until(() -> catalog.tableExists(tableName()));
  }

  /** A job file from docs/examples, on this test's topic and table, with quick checkpoints. */
  public void useExample(String example) throws IOException {
    Files.writeString(
        jobFile,
        servers
                .exampleJob(example)
                .replaceFirst("(?m)^  topic: .*", "  topic: " + topic.name)
                .replaceFirst("(?m)^  name: .*", "  name: " + tableName())
                .replace("sql_client_test_1", name)
            + "flink:\n  execution.checkpointing.interval: 500ms\n");
  }

  /** A job file with no columns, in a zone that is not UTC. */
  public void useJobWithoutColumns() throws IOException {
    useExample("merge");
    Files.writeString(
        jobFile,
        Files.readString(jobFile)
            .replaceFirst("(?m)^event-time:\n(  .*\n)+", "")
            .replaceFirst("(?m)^  columns:\n(  .*\n)+", ""));
  }

  public void edit(String old, String replacement) throws IOException {
    String text = Files.readString(jobFile);
    assertThat(text).contains(old);
    Files.writeString(jobFile, text.replace(old, replacement));
  }

  /** Adds lines at the top of a section of the job file. */
  public void add(String section, String... lines) throws IOException {
    edit(
        "\n" + section + ":\n",
        Stream.of(lines).collect(joining("\n  ", "\n" + section + ":\n  ", "\n")));
  }

  /** Puts {@link FaultyCatalog} between the job and the metastore. */
  public Faults faults() throws IOException {
    Path folder = newFolder().toPath();
    edit("type: hive", "catalog-impl: " + FaultyCatalog.class.getName() + "\n  faults: " + folder);
    return new Faults(folder);
  }

  /** Moves the test's topic, which must not exist yet, and its job file to another broker. */
  public void useBroker(String address) throws IOException {
    edit(servers.broker().address(), address);
    topic = new Topic(address, topic.name);
    topics.add(topic);
  }

  public Topic anotherTopic() {
    return topicNamed(name + "-" + topics.size());
  }

  /** For a producer that chooses its topics' names. */
  public Topic topicNamed(String topicName) {
    Topic another = new Topic(servers.broker().address(), topicName);
    topics.add(another);
    return another;
  }

  /** Starts {@code gantry COMMAND JOB ARGUMENTS}, as {@link #gantry(List)} does. */
  public Child gantry(String command, String... arguments) throws IOException {
    return gantry(onJobFile(command, arguments));
  }

  /** Starts a command in a {@link WarmJvm}, or with bin/gantry if it needs a JVM of its own. */
  public Child gantry(List<String> arguments) throws IOException {
    List<String> command = launcherWith(arguments);
    // Nothing turns --verbose off again.
    if (!environment.equals(usualEnvironment) || arguments.contains("--verbose")) {
      return start(command);
    }
    return adopt(command, (out, err) -> WarmJvm.start(arguments, out, err));
  }

  /** Starts {@code bin/gantry COMMAND JOB ARGUMENTS}: to test the process itself, or to kill it. */
  public Child launch(String command, String... arguments) throws IOException {
    return start(launcherWith(onJobFile(command, arguments)));
  }

  private List<String> onJobFile(String command, String... arguments) {
    return Stream.concat(Stream.of(command, jobFile.toString()), Stream.of(arguments)).toList();
  }

  private static List<String> launcherWith(List<String> arguments) {
    return Stream.concat(Stream.of("bin/gantry"), arguments.stream()).toList();
  }

  public Child generate(String arguments) throws IOException {
    String target = "generate -t " + topic.name + " -b " + servers.broker().address();
    return gantry(List.of((target + " " + arguments).split(" ")));
  }

  /** Starts a command in the project's top folder. */
  public Child start(List<String> command) throws IOException {
    return start(command, environment);
  }

  Child start(List<String> command, Map<String, String> variables) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(Checkout.file("").toFile());
    builder.environment().putAll(variables);
    return adopt(
        command,
        (out, err) -> builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start());
  }

  private Child adopt(List<String> command, Child.Starter starter) throws IOException {
    Child child = new Child(command, getRoot().toPath(), starter);
    children.add(child);
    return child;
  }

  public Child catchUp(String... arguments) throws Exception {
    return gantry(
            "run",
            Stream.concat(Stream.of("--until-caught-up"), Stream.of(arguments))
                .toArray(String[]::new))
        .exits(0);
  }

  /** Waits until the running job has committed all that the topic now has. */
  public Child awaitCaughtUp(Child job) {
    long end = topic.end();
    return job.runsUntil(
        "the table has caught up", () -> committedOffsets() >= end && deadLettersAreApplied());
  }

  /** Waits until the running job has made this many more commits. */
  public Child awaitCommits(Child job, int count) {
    long version = ledger().version();
    return job.runsUntil(count + " more commits", () -> ledger().version() >= version + count);
  }

  /** Runs the command that a stop's message gives as its remedy, as a shell would. */
  public void applyRemedy(Child stopped) throws Exception {
    Matcher remedy = Pattern.compile("remedy: +(gantry resolve .*)").matcher(stopped.err());
    assertThat(remedy.find()).as(stopped.err()).isTrue();
    start(List.of("sh", "-c", "bin/" + remedy.group(1))).exits(0);
  }

  public JsonNode audit(int exitCode, String... arguments) throws Exception {
    return gantry(
            "audit",
            Stream.concat(Stream.of("--json"), Stream.of(arguments)).toArray(String[]::new))
        .exits(exitCode)
        .json();
  }

  public TableIdentifier tableName() {
    return TableIdentifier.of(name + "_db", "passes");
  }

  public Table table() {
    return catalog.loadTable(tableName());
  }

  public Table deadLetterTable() {
    return catalog.loadTable(TableIdentifier.parse(tableName() + "_dead_letters"));
  }

  public Ledger ledger() {
    try {
      return StoredLedger.of(((HasTableOperations) table()).operations().current()).ledger();
    } catch (NoSuchTableException notYet) {
      return Ledger.EMPTY;
    }
  }

  public long committedOffsets() {
    TopicEntry entry = ledger().topics().get(topic.name);
    return entry == null ? -1 : entry.partitions().stream().mapToLong(PartitionEntry::next).sum();
  }

  public Contents contents() throws IOException {
    return Contents.of(table(), deadLetterTable());
  }

  /** The rows and dead letters are what an independent consumer finds in the topic. */
  public void assertExact() throws IOException {
    assertHolds(Contents.of(topic));
  }

  public void assertHolds(Contents expected) throws IOException {
    contents().assertEquals(expected);
  }

  private boolean deadLettersAreApplied() {
    return DeadLetterTable.appliedVersion(deadLetterTable()) >= ledger().deadLetters().version();
  }
}
