package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Contents;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Spark;
import dev.gantry.tests.support.Tools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.TableUtil;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/**
 * The first users' set-up: a Hive Metastore, an HDFS nameservice, and a Flink SQL job to replace.
 */
public class HdfsIT {
  private static final String HDFS = "hdfs://stream-hdfs";
  private static final String SQL_JOB = "sandbox/production/sql-job";

  @Rule public final Scenario scenario = new Scenario(Servers.Own.METASTORE);

  private final Configuration hadoop = new Configuration();
  private Path siteFiles;

  @Before
  public void startHdfs() throws Exception {
    siteFiles = scenario.newFolder().toPath();
    Child hdfs =
        Tools.java(
            scenario,
            Checkout.classPath("sandbox/production/hdfs"),
            "dev.gantry.sandbox.hdfs.HdfsServer",
            scenario.newFolder(),
            siteFiles);
    hdfs.runsUntil("it is ready", () -> hdfs.out().contains("ready"));
    hadoop.addResource(siteFiles.resolve("hdfs-site.xml").toUri().toURL());
    hadoop.setBoolean("fs.hdfs.impl.disable.cache", true);

    // The metastore makes each table's folder, so it too must know the nameservice.
    Files.copy(
        siteFiles.resolve("hdfs-site.xml"),
        scenario.servers.metastore().folder().resolve("hdfs-site.xml"));
    scenario.servers.metastore().start();
    scenario.edit(scenario.servers.warehouse(), HDFS + "/warehouse");
    scenario.useCatalog(
        Map.of(
            "type",
            "hive",
            "uri",
            scenario.servers.metastoreUri(),
            "warehouse",
            HDFS + "/warehouse"),
        hadoop);
  }

  @Test
  public void workersNeedNoSiteFilesAndSparkReadsTheTable() throws Exception {
    FlinkCluster bare = new FlinkCluster(scenario).startSession(1);
    scenario.environment.put("HADOOP_CONF_DIR", siteFiles.toString());
    scenario.topic.create(2).send(1000);
    scenario.catchUp(bare.flagsWithNoUpload());

    scenario.topic.send(1000);
    scenario.add(
        "flink", "state.backend: filesystem", "state.checkpoints.dir: " + HDFS + "/checkpoints");
    Child embedded = scenario.awaitCaughtUp(scenario.gantry("run"));
    assertThat(filesUnder("/checkpoints")).anyMatch(file -> file.endsWith("/_metadata"));
    embedded.stop();

    assertThat(scenario.table().location()).startsWith(HDFS);
    scenario.assertExact();
    Contents read = new Contents();
    Spark.query(scenario, siteFiles, "SELECT * FROM lake." + scenario.tableName())
        .forEach(read::addJson);
    read.assertSameRows(Contents.of(scenario.topic));
  }

  @Test
  public void gantryTakesTheTableOverFromTheFlinkSqlJob() throws Exception {
    scenario.environment.put("HADOOP_CONF_DIR", siteFiles.toString());
    scenario.environment.put(
        "HADOOP_CLASSPATH",
        String.join(":", Tools.jars("pipeline", "(hadoop-client|commons-logging).*")));
    FlinkCluster cluster =
        new FlinkCluster(scenario, "execution.checkpointing.dir: " + HDFS + "/checkpoints")
            .startSession(1);
    scenario.topic.create(4).startTrickle();
    String oldJob = FlinkCluster.jobId(submitSqlJob(cluster));
    cluster.jobManager.runsUntil(
        "the old job commits",
        () -> StreamSupport.stream(scenario.table().snapshots().spliterator(), false).count() >= 3);

    String midway = cluster.rest.savepoint(scenario.newFolder());
    String end = cluster.stopWithSavepoint(oldJob, "--savepointPath", HDFS + "/old");
    assertThat(scenario.gantry("run").exits(2).err()).contains("rows that Gantry did not write");
    scenario.add("source", "start: {savepoint: '" + midway + "'}");
    assertThat(scenario.gantry("run").exits(2).err()).contains("The old job ran on");
    scenario.edit(midway, HDFS + "/nowhere");
    assertThat(scenario.gantry("run").exits(2).err()).contains("Cannot read the savepoint");
    scenario.edit(HDFS + "/nowhere", end);

    String first = cluster.submitWithNoUpload("-p", "2");
    scenario.awaitCommits(cluster.jobManager, 3);
    String savepoint = cluster.stopWithSavepoint(first, "--savepointPath", HDFS + "/savepoints");
    cluster.submitWithNoUpload("-p", "4", "-s", savepoint);
    scenario.awaitCommits(cluster.jobManager, 3);
    scenario.topic.stopTrickle();
    cluster.awaitCaughtUp();

    assertThat(savepoint).startsWith(HDFS + "/savepoints");
    assertThat(TableUtil.formatVersion(scenario.table())).isOne();
    assertThat(scenario.ledger().foreignRows()).isPositive();
    // The old job dropped what it could not parse, so only the rows are the same on both sides.
    scenario.contents().assertSameRows(Contents.of(scenario.topic));
    assertThat(scenario.audit(0).get("unchecked").asLong())
        .isEqualTo(scenario.ledger().foreignRows());
  }

  private Child submitSqlJob(FlinkCluster cluster) throws IOException {
    String columns =
        "carPlate STRING, plateColor INT, siteNo STRING, snapshotTime STRING, snapshotTimestamp BIGINT, snapshotDate STRING, direction INT, topic STRING, extractTime STRING";
    String script =
        """
        SET 'execution.checkpointing.interval' = '1s';
        SET 'parallelism.default' = '2';
        CREATE TABLE passes (%1$s) WITH (
          'connector' = 'kafka', 'topic' = '%2$s', 'format' = 'json', 'json.ignore-parse-errors' = 'true',
          'properties.bootstrap.servers' = '%3$s', 'properties.group.id' = '%4$s',
          'scan.startup.mode' = 'earliest-offset');
        CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hive', 'uri' = '%5$s', 'warehouse' = '%6$s/warehouse');
        CREATE DATABASE lake.%7$s;
        CREATE TABLE lake.%8$s (%1$s) PARTITIONED BY (snapshotDate) WITH ('format-version' = '1');
        INSERT INTO lake.%8$s SELECT * FROM passes;
        """
            .formatted(
                columns,
                scenario.topic.name,
                scenario.servers.broker().address(),
                scenario.name,
                scenario.servers.metastoreUri(),
                HDFS,
                scenario.tableName().namespace(),
                scenario.tableName());
    List<String> jars =
        new ArrayList<>(
            Tools.jars(
                "pipeline",
                "(iceberg-flink|hive-|lib(thrift|fb303)|commons-lang-|guava|failureaccess|javax.servlet).*"));
    jars.addAll(Tools.jars(SQL_JOB, "(flink-connector-kafka|kafka-clients|jackson).*"));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-f",
                Files.writeString(scenario.newFile().toPath(), script).toString(),
                "-hist",
                scenario.newFile().toString(),
                "-Dclassloader.resolve-order=parent-first"));
    jars.forEach(jar -> arguments.addAll(List.of("-j", jar)));
    // The client looks for a catalog's classes only on its own class path. The cluster is up
    // already.
    jars.addAll(Tools.jars(SQL_JOB, "flink-sql-gateway.*"));
    cluster.environment.merge(
        "HADOOP_CLASSPATH", String.join(":", jars), (hadoopJars, more) -> hadoopJars + ":" + more);
    Child client = cluster.script("sql-client.sh", arguments.toArray(String[]::new));
    cluster.environment.put("HADOOP_CLASSPATH", scenario.environment.get("HADOOP_CLASSPATH"));
    return client;
  }

  private List<String> filesUnder(String folder) throws IOException {
    try (FileSystem files = FileSystem.newInstance(URI.create(HDFS), hadoop)) {
      List<String> found = new ArrayList<>();
      for (var each = files.listFiles(new org.apache.hadoop.fs.Path(folder), true);
          each.hasNext(); ) {
        found.add(each.next().getPath().toString());
      }
      return found;
    }
  }
}
