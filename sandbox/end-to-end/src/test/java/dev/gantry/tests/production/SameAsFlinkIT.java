package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.sink.table.ColumnTypes;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.RandomOrders;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.Rule;
import org.junit.Test;

/**
 * Runs each script in resources/sql on Flink's own distribution and, imported, on Gantry, over the
 * same topic. The two tables must be equal.
 */
public class SameAsFlinkIT {
  private static final int MESSAGES = 600;
  private static final List<String> SCRIPTS =
      List.of("scalars", "rarer", "times", "logic", "items", "tags", "whole");

  @Rule public final Scenario scenario = new Scenario();

  private final SoftAssertions softly = new SoftAssertions();

  @Test
  public void everyScriptGivesTheSameTable() throws Exception {
    scenario.topicNamed(scenario.topic.name + "-avro").create(1);
    RandomOrders orders = new RandomOrders();
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int id = 0; id < MESSAGES; id++) {
      records.add(orders.next(scenario.topic.name, id));
    }
    scenario.topic.create(1).send(records);
    Path flink = scenario.newFolder().toPath();
    Path gantry = scenario.newFolder().toPath();

    runOnFlink(flink);

    for (String name : SCRIPTS) {
      Child imported = scenario.gantry(List.of("import-sql", script(name, gantry).toString()));
      Files.writeString(
          scenario.jobFile,
          imported.exits(0).out() + "flink: {execution.checkpointing.interval: 200ms}\n");
      assertThat(scenario.gantry("run").exits(0).out()).as(name).contains(" 0 dead letters");
      assertEqual(name, table(gantry, name), table(flink, name));
      scenario.audit(0);
    }
    softly.assertAll();
  }

  private void runOnFlink(Path warehouse) throws Exception {
    List<Path> scripts = new ArrayList<>(List.of(script("to-avro", warehouse)));
    for (String name : SCRIPTS) {
      scripts.add(script(name, warehouse));
    }
    Tools.runFlinkSql(scenario, scripts);
  }

  private Path script(String name, Path warehouse) throws IOException {
    Path folder = Checkout.file("sandbox/end-to-end/src/test/resources/sql");
    return Files.writeString(
        scenario.newFile().toPath(),
        (Files.readString(folder.resolve("tables.sql"))
                + Files.readString(folder.resolve(name + ".sql")))
            .replace("@WAREHOUSE@", warehouse.toString())
            .replace("@TOPIC@", scenario.topic.name)
            .replace("@BROKER@", scenario.servers.broker().address())
            .replace("@COUNT@", String.valueOf(MESSAGES)));
  }

  private static Table table(Path warehouse, String name) {
    return new HadoopTables().load(warehouse.resolve("db").resolve(name).toString());
  }

  /** Rows go by id, which only an unnested message repeats, and then in the order of its array. */
  private void assertEqual(String name, Table actual, Table expected) throws IOException {
    softly
        .assertThat(ColumnTypes.describe(actual.schema().asStruct()))
        .as(name)
        .isEqualTo(ColumnTypes.describe(expected.schema().asStruct()));
    List<Record> ours = byId(actual);
    List<Record> theirs = byId(expected);
    assertThat(theirs.size()).as(name).isGreaterThan(MESSAGES / 4);
    softly.assertThat(ours.size()).as("rows in " + name).isEqualTo(theirs.size());
    for (int column = 0;
        column < expected.schema().columns().size() && ours.size() == theirs.size();
        column++) {
      int position = column;
      IntStream.range(0, ours.size())
          .filter(
              row ->
                  !plain(ours.get(row).get(position)).equals(plain(theirs.get(row).get(position))))
          .limit(2)
          .forEach(
              row ->
                  softly.fail(
                      "%s.%s of id %s is %s, and in Flink %s",
                      name,
                      expected.schema().columns().get(position).name(),
                      ours.get(row).get(0),
                      ours.get(row).get(position),
                      theirs.get(row).get(position)));
    }
  }

  private static List<Record> byId(Table table) throws IOException {
    return OtherTool.rows(table).stream()
        .sorted(Comparator.comparing(row -> (Long) row.get(0)))
        .toList();
  }

  /** A struct's equality would take in its field ids. */
  private static Object plain(Object value) {
    if (value instanceof Record struct) {
      return IntStream.range(0, struct.size()).mapToObj(i -> plain(struct.get(i))).toList();
    }
    return value instanceof List<?> list
        ? list.stream().map(SameAsFlinkIT::plain).toList()
        : Optional.ofNullable(value);
  }
}
