package dev.gantry.tests.production;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.ChangingRows;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Debezium;
import dev.gantry.tests.support.LoadedTable;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Postgres;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Spark;
import dev.gantry.tests.support.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.Rule;
import org.junit.Test;

/** Keyed tables beside the real systems: Postgres, Debezium, Spark, PyIceberg and Flink's sink. */
public class MirrorIT {
  private static final String PYICEBERG =
      """
      import sys
      from pyiceberg.table import StaticTable
      for row in StaticTable.from_metadata(sys.argv[1]).scan().to_arrow().to_pylist():
          print("|".join(str(row[name]) for name in ("shop", "id", "price", "note")))
      """;

  @Rule(order = 0)
  public final Scenario scenario = new Scenario();

  @Rule(order = 1)
  public final Postgres postgres = new Postgres(scenario);

  private final Random random = new Random(1);

  @Test
  public void sparkAndPyIcebergReadWhatPostgresHoldsAfterFiveKills() throws Exception {
    postgres.execute(
        """
        CREATE TABLE orders (shop text, id int, price numeric(10,2), note text, PRIMARY KEY (shop, id));
        ALTER TABLE orders ALTER COLUMN note SET STORAGE EXTERNAL;
        INSERT INTO orders SELECT '店0', n, n, 'old' FROM generate_series(0, 20) n;
        """);
    Debezium debezium = new Debezium(scenario, postgres).writingJson(true);
    scenario.topic = debezium.topicOf("orders").create(3);
    Child worker =
        debezium.start().runsUntil("the snapshot is sent", () -> scenario.topic.end() > 20);
    useTheJobThatInitWrites();

    for (int kill = 0; kill < 5; kill++) {
      postgres.execute(changes(100, kill == 1));
      long before = Math.max(0, scenario.committedOffsets());
      Child job =
          scenario
              .launch("run")
              .runsUntil("it commits", () -> scenario.committedOffsets() > before);
      postgres.execute(changes(200, false));
      job.kill();
    }
    postgres.execute("INSERT INTO orders VALUES ('last', 0, 0, 'the very last')");
    worker.runsUntil("the last change is sent", this::hasTheLastChange);
    scenario.catchUp();

    List<String> held = postgres.execute("SELECT shop, id, price, note FROM orders");
    assertThat(held).hasSizeGreaterThan(50).anyMatch(row -> row.length() > 3000);
    assertThat(messagesWith("__debezium_unavailable_value")).isPositive();
    new LoadedTable(scenario).hasNoDeadLetters();
    assertThat(scenario.audit(0).get("rows").asInt()).isEqualTo(held.size());
    assertThat(scenario.table().currentSnapshot().summary().get("total-position-deletes"))
        .isNotEqualTo("0");
    String metadata =
        ((HasTableOperations) scenario.table()).operations().current().metadataFileLocation();
    Child python =
        scenario.start(
            List.of(
                Tools.installed("pyiceberg/bin/python").toString(),
                "-X",
                "utf8",
                "-c",
                PYICEBERG,
                metadata));
    assertThat(python.exits(0).out().lines()).containsExactlyInAnyOrderElementsOf(held);
    List<String> bySpark = new ArrayList<>();
    for (String row :
        Spark.query(
            scenario,
            scenario.newFolder().toPath(),
            "SELECT concat_ws('|', shop, id, price, note) AS line FROM lake."
                + scenario.tableName())) {
      bySpark.add(new ObjectMapper().readTree(row).get("line").asText());
    }
    assertThat(bySpark).containsExactlyInAnyOrderElementsOf(held);
  }

  @Test
  public void oneJobFileMirrorsADatabaseAndATableThatIsCreatedInMidRun() throws Exception {
    Debezium debezium = new Debezium(scenario, postgres).writingJson(true);
    List<String> tables = new ArrayList<>(List.of("orders", "customers", "payments"));
    for (String table : tables) {
      createAndChange(debezium, table);
    }
    debezium
        .start()
        .runsUntil("the snapshot is sent", () -> debezium.topicOf("payments").end() > 0);
    Files.writeString(
        scenario.jobFile,
        Files.readString(Checkout.file("docs/examples/mirror-database.yaml"))
            .replace("shop\\.", scenario.name + "\\.")
            .replace("lake.", scenario.name + "_db.")
            .replace("127.0.0.1:9092", scenario.servers.broker().address())
            .replace("thrift://127.0.0.1:9083", scenario.servers.metastoreUri())
            .replaceFirst("warehouse: .*", "warehouse: " + scenario.servers.warehouse()));
    assertThat(Files.readAllLines(scenario.jobFile)).hasSizeLessThan(20);
    Child job = scenario.gantry("run");
    awaitMirrored(job, tables);

    createAndChange(debezium, "refunds");
    tables.add("refunds");
    for (String table : tables) {
      postgres.execute(
          "UPDATE %1$s SET note = 'changed' WHERE id %% 3 = 0; DELETE FROM %1$s WHERE id %% 5 = 0; UPDATE %1$s SET id = -id WHERE id = 7;"
              .formatted(table));
    }

    awaitMirrored(job, tables);
    job.stop();
    assertThat(scenario.audit(0).findValuesAsText("deadLetters")).hasSize(5).containsOnly("0");
  }

  private void createAndChange(Debezium debezium, String table) throws Exception {
    debezium.topicOf(table).create(2);
    postgres.execute(
        "CREATE TABLE %1$s (id int PRIMARY KEY, note text, %1$s_total numeric(8,2)); INSERT INTO %1$s SELECT n, '%1$s', n FROM generate_series(1, 30) n;"
            .formatted(table));
  }

  private void awaitMirrored(Child job, List<String> tables) throws Exception {
    for (String table : tables) {
      List<String> held = postgres.execute("SELECT * FROM " + table).stream().sorted().toList();
      TableIdentifier name = TableIdentifier.of(scenario.name + "_db", table);
      job.runsUntil(
          table + " equals Postgres's",
          () ->
              scenario.catalog.tableExists(name)
                  && OtherTool.rows(scenario.catalog.loadTable(name)).stream()
                      .map(
                          row ->
                              row.getField("id")
                                  + "|"
                                  + row.getField("note")
                                  + "|"
                                  + row.getField(table + "_total"))
                      .sorted()
                      .toList()
                      .equals(held));
    }
  }

  @Test
  public void anImportedScriptTakesOverTheTableThatFlinkUpserted() throws Exception {
    ChangingRows rows = new ChangingRows(scenario, Map.of());
    String warehouse = "file:" + scenario.newFolder();
    Path script =
        Files.writeString(
            scenario.newFile().toPath(),
            """
            CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s');
            CREATE DATABASE IF NOT EXISTS lake.%s;
            CREATE TABLE changes (id BIGINT, region INT, body STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
              'connector' = 'upsert-kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
              'key.format' = 'json', 'value.format' = 'json', 'scan.bounded.mode' = 'specific-offsets',
              'scan.bounded.specific-offsets' = 'partition:0,offset:100;partition:1,offset:100');
            CREATE TABLE lake.%s (id BIGINT, region INT, body STRING, PRIMARY KEY (id) NOT ENFORCED)
              WITH ('write.upsert.enabled' = 'true');
            INSERT INTO lake.%5$s SELECT * FROM changes;
            """
                .formatted(
                    warehouse,
                    scenario.tableName().namespace(),
                    scenario.topic.name,
                    scenario.servers.broker().address(),
                    scenario.tableName()));
    rows.changeAtRandom(260);
    Tools.runFlinkSql(scenario, List.of(script));
    scenario.useCatalog(Map.of("type", "hadoop", "warehouse", warehouse), new Configuration());
    assertThat(scenario.table().currentSnapshot().summary().get("total-equality-deletes"))
        .isNotEqualTo("0");

    String job = scenario.gantry(List.of("import-sql", script.toString())).exits(0).out();
    Files.writeString(
        scenario.jobFile, job.replace("  start: earliest\n", "").replace("  end:", "  start:"));
    scenario.catchUp();

    rows.assertMirrored();
    scenario.audit(0);
  }

  private void useTheJobThatInitWrites() throws Exception {
    String guessed =
        scenario
            .gantry(
                List.of(
                    "init",
                    "--topic",
                    scenario.topic.name,
                    "--bootstrap-servers",
                    scenario.servers.broker().address()))
            .exits(0)
            .out();
    assertThat(guessed).contains("key: [shop, id]", "order-by: _version");
    scenario.useJobWithoutColumns();
    scenario.add("source", "envelope: debezium");
    Matcher table = Pattern.compile("(?m)^table:\n((?:  .*\n)+)").matcher(guessed);
    assertThat(table.find()).isTrue();
    scenario.edit(
        "\ntable:\n", "\ntable:\n" + table.group(1).replaceFirst("(?m)^  name: .*\n", ""));
  }

  /** Some notes are too large for their rows, so an update of the price leaves them out. */
  private String changes(int count, boolean truncates) {
    StringBuilder script = new StringBuilder();
    for (int i = 0; i < count; i++) {
      String shop = "'店" + random.nextInt(3) + "'";
      int id = random.nextInt(50);
      String row = " WHERE shop = " + shop + " AND id = " + id;
      script.append(
          switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM orders" + row;
            case 1, 2, 3 -> "UPDATE orders SET price = price + 0.25" + row;
            case 4 ->
                "UPDATE orders SET note = 'moved', id = " + (100 + random.nextInt(1 << 30)) + row;
            default ->
                "INSERT INTO orders VALUES (%s, %d, %d, repeat('n%3$d', %d)) ON CONFLICT (shop, id) DO UPDATE SET note = excluded.note"
                    .formatted(shop, id, random.nextInt(1000), random.nextInt(4) == 0 ? 2000 : 1);
          });
      script.append(truncates && i == count / 2 ? ";\nTRUNCATE orders;\n" : ";\n");
    }
    return script.toString();
  }

  private boolean hasTheLastChange() {
    long end = scenario.topic.end();
    // The other partitions' changes may be a moment behind it.
    return messagesWith("the very last") > 0 && scenario.topic.end() == end;
  }

  private long messagesWith(String text) {
    AtomicLong found = new AtomicLong();
    scenario.topic.read(
        record ->
            found.addAndGet(
                record.value() != null && new String(record.value(), UTF_8).contains(text)
                    ? 1
                    : 0));
    return found.get();
  }
}
