package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.S3Server;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;

/** Other catalogs and storage. Each takes a kill, and a start from its ledger. */
public class CatalogsIT {
  private static final Duration KEY_LIFE = Duration.ofSeconds(20);

  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void hiveMetastoreFour() throws Exception {
    int port = serve("metastore-4", "dev.gantry.sandbox.metastore4.Metastore4Server");

    assertExactThrough(
        Map.of(
            "type",
            "hive",
            "uri",
            "thrift://127.0.0.1:" + port,
            "warehouse",
            scenario.newFolder().toString()));
  }

  @Test
  public void rest() throws Exception {
    int port = serve("rest-catalog", "dev.gantry.sandbox.rest.RestCatalogServer");
    assertExactThrough(
        Map.of(
            "type",
            "rest",
            "uri",
            "http://127.0.0.1:" + port,
            "io-impl",
            "org.apache.iceberg.hadoop.HadoopFileIO"));
  }

  @Test
  public void hadoop() throws Exception {
    assertExactThrough(Map.of("type", "hadoop", "warehouse", scenario.newFolder().toString()));
  }

  @Test
  public void jdbcWithTheWarehouseOnS3() throws Exception {
    S3Server s3 = S3Server.start(scenario, "lake");
    Map<String, String> catalog = new HashMap<>(s3.catalogSettings());
    catalog.putAll(
        Map.of(
            "type",
            "jdbc",
            "name",
            "test",
            "uri",
            "jdbc:sqlite:" + scenario.newFile() + "?busy_timeout=30000",
            "warehouse",
            "s3://lake/warehouse"));
    scenario.environment.put(
        "GANTRY_CLASSPATH", Tools.addOn("sqlite-jdbc") + ":" + Tools.addOn("iceberg-aws-bundle"));

    assertExactThrough(catalog);

    assertThat(scenario.table().location()).startsWith("s3://lake/");
    scenario.environment.put("GANTRY_CLASSPATH", Tools.addOn("sqlite-jdbc"));
    assertThat(scenario.gantry("run").exits(2).err())
        .contains("iceberg-aws-bundle", "GANTRY_CLASSPATH");
  }

  @Test
  public void restHandsOutStorageCredentialsThatExpire() throws Exception {
    S3Server s3 = S3Server.start(scenario, "lake");
    Path folder = scenario.newFolder().toPath();
    Map<String, String> own = new HashMap<>(s3.catalogSettings());
    own.put("warehouse", "s3://lake/warehouse");
    writeProperties(folder.resolve("catalog.properties"), own);
    int port = serve("rest-catalog", "dev.gantry.sandbox.rest.RestCatalogServer", folder);
    Map<String, String> catalog =
        Map.of("type", "rest", "uri", "http://127.0.0.1:" + port, "io-impl", own.get("io-impl"));
    useCatalog(catalog);
    scenario.environment.put("GANTRY_CLASSPATH", Tools.addOn("iceberg-aws-bundle"));
    scenario.edit("\nsource:", "\nmaintenance: {interval: 5s}\nsource:");
    scenario.edit("interval: 500ms", "interval: 2s");
    scenario.topic.create(2).startTrickle();

    vend(s3, folder, "key0");
    Child job = scenario.awaitCommits(scenario.gantry("run"), 3);

    for (int key = 1; key <= 2; key++) {
      vend(s3, folder, "key" + key);
      Instant last = Instant.now().plus(KEY_LIFE);
      job.runsUntil("the last key expires", () -> Instant.now().isAfter(last));
      s3.revokeKey("key" + (key - 1));
      scenario.awaitCommits(job, 3);
    }
    scenario.topic.stopTrickle();
    scenario.awaitCaughtUp(job).stop();

    assertThat(job.err()).doesNotContain("failed", "Cannot");
    scenario.assertExact();
  }

  /** Hands out this key from now on. The one before works until it is revoked. */
  private static void vend(S3Server s3, Path folder, String key) throws Exception {
    Map<String, String> vended = s3.addKey(key);
    Instant expiry = Instant.now().plus(KEY_LIFE);
    vended.put("s3.session-token-expires-at-ms", String.valueOf(expiry.toEpochMilli()));
    writeProperties(folder.resolve("vended.properties"), vended);
  }

  private static void writeProperties(Path file, Map<String, String> properties)
      throws IOException {
    Path draft =
        Files.write(
            file.resolveSibling("draft"),
            properties.entrySet().stream().map(String::valueOf).toList());
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private int serve(String module, String mainClass) throws IOException {
    return serve(module, mainClass, scenario.newFolder().toPath());
  }

  private int serve(String module, String mainClass, Path folder) throws IOException {
    int port = Ports.free();
    Tools.awaitPort(
        Tools.java(
            scenario, Checkout.classPath("sandbox/production/" + module), mainClass, folder, port),
        port);
    return port;
  }

  private void useCatalog(Map<String, String> catalog) throws IOException {
    String text = Files.readString(scenario.jobFile);
    scenario.edit(
        text.substring(text.indexOf("catalog:"), text.indexOf("table:")),
        "catalog: " + new ObjectMapper().writeValueAsString(catalog) + "\n");
    scenario.useCatalog(catalog, new Configuration());
  }

  private void assertExactThrough(Map<String, String> catalog) throws Exception {
    useCatalog(catalog);
    scenario.topic.create(2).startTrickle();

    scenario.awaitCommits(scenario.launch("run", "--parallelism=2"), 4).kill();
    scenario.topic.stopTrickle();
    scenario.topic.send(100);
    scenario.catchUp();

    scenario.assertExact();
    assertThat(scenario.audit(0).get("rows").asInt()).isEqualTo(scenario.contents().rowCount());
  }
}
