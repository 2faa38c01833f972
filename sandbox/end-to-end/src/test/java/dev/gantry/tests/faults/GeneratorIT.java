package dev.gantry.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.sandbox.QuickStart;
import dev.gantry.sandbox.registry.RegistryApi;
import dev.gantry.sandbox.registry.RegistryServer;
import dev.gantry.sandbox.registry.SchemaStore;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Contents;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.Rule;
import org.junit.Test;

/** {@code stream-mock.jar}, and the job files that go with its entities. */
public class GeneratorIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void theJarTakesTheOldFlagsAndSendsNothingEarly() throws Exception {
    Child jar = jar("-e", "merge", "-r", "5", "-s", "0.5", "-l").exits(0);

    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    scenario.topic.read(records::add);
    records.sort(Comparator.comparingLong(ConsumerRecord::timestamp));
    assertThat(records)
        .map(record -> new String(record.value(), UTF_8))
        .hasSize(5)
        .isEqualTo(jar.out().lines().toList());
    // The first is slow to make, so it may leave late. No clock lets the last leave before 2 s.
    assertThat(records.get(4).timestamp() - records.get(0).timestamp()).isGreaterThan(500);
    assertThat(jar.err()).startsWith("Sent 5 records to " + scenario.topic.name);
  }

  @Test
  public void aSeedGivesTheSameDataOnBothRunners() throws Exception {
    scenario.topic.create(3);
    String flags =
        "-e merge -r 3000 --seed 7 --from 2021-03-22 --malformed 5% --repeated 0.1 --late 0.1 --kafka compression.type=zstd";
    String direct = scenario.generate(flags).exits(0).out();
    String flink = jar((flags + " --runner=FlinkRunner").split(" ")).exits(0).out();

    assertThat(flink.replaceFirst(" in .*", "")).isEqualTo(direct.replaceFirst(" in .*", ""));
    Map<Integer, List<String>> byPartition = new HashMap<>();
    scenario.topic.read(
        record ->
            byPartition
                .computeIfAbsent(record.partition(), first -> new ArrayList<>())
                .add(new String(record.value(), UTF_8)));
    assertThat(byPartition.values())
        .hasSize(3)
        .allSatisfy(
            messages ->
                assertThat(messages.subList(1000, 2000)).isEqualTo(messages.subList(0, 1000)));
    assertThat(direct).contains(Contents.of(scenario.topic).deadLetterCount() / 2 + " malformed");
  }

  @Test
  public void eachOtherEntityLandsWithItsJobFile() throws Exception {
    for (String entity : List.of("speed", "radar", "default")) {
      scenario.topic = scenario.anotherTopic();
      scenario.useExample(entity);
      scenario.generate("-e " + entity + " -r 500").exits(0);

      Child job = scenario.catchUp();

      assertThat(job.out()).contains("500 rows committed, 0 dead letters");
      assertThat(job.err()).doesNotContain("Ignoring");
      assertThat(OtherTool.rows(scenario.table()))
          .hasSize(500)
          .allMatch(row -> IntStream.range(0, row.size()).allMatch(i -> row.get(i) != null));
      scenario.catalog.dropTable(scenario.tableName());
    }
  }

  @Test
  public void theJarRegistersTheSchemaThatItPrintsAndSendsItsId() throws Exception {
    SchemaStore store = SchemaStore.inMemory();
    store.register("another-value", "AVRO", "\"int\"", List.of());
    try (RegistryServer registry = RegistryServer.start(0, new RegistryApi(store))) {
      jar("--format", "protobuf", "-r", "3", "--registry", registry.url()).exits(0);
    }
    Child printed =
        scenario.start(List.of("bin/gantry", "generate", "--format", "protobuf", "--print-schema"));

    SchemaStore.Version registered = store.all().get(1);
    assertThat(registered.subject()).isEqualTo(scenario.topic.name + "-value");
    assertThat(registered.schemaType()).isEqualTo("PROTOBUF");
    assertThat(registered.schema()).isEqualTo(printed.exits(0).out());
    List<String> values = new ArrayList<>();
    scenario.topic.read(record -> values.add(HexFormat.of().formatHex(record.value())));
    assertThat(values).hasSize(3).allMatch(value -> value.startsWith("000000000200"));
  }

  @Test
  public void avroAndProtobufLandAndOnlyTheMalformedAreRefused() throws Exception {
    try (RegistryServer registry =
        RegistryServer.start(0, new RegistryApi(SchemaStore.inMemory()))) {
      for (String format : List.of("avro", "protobuf")) {
        scenario.topic = scenario.anotherTopic();
        scenario.useExample("radar");
        scenario.add("source", "format: " + format, "registry: {url: '" + registry.url() + "'}");
        String flags = "-e radar -r 500 --seed 1 --malformed 20% --format " + format;
        int malformed =
            Integer.parseInt(
                scenario
                    .generate(flags + " --registry " + registry.url())
                    .prints("(\\d+) malformed"));

        Child job = scenario.catchUp("--runner=DirectRunner");

        assertThat(job.out())
            .contains((500 - malformed) + " rows committed, " + malformed + " dead letters");
        scenario.catalog.dropTable(scenario.tableName());
        scenario.catalog.dropTable(TableIdentifier.parse(scenario.tableName() + "_dead_letters"));
      }
    }
  }

  private Child jar(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(Checkout.java()));
    command.addAll(QuickStart.flags());
    // As for a user, so that a clash among the jar's classes would show.
    command.add("-XX:+BytecodeVerificationRemote");
    command.addAll(
        List.of(
            "-jar",
            "generator/target/stream-mock.jar",
            "-t",
            scenario.topic.name,
            "-b",
            scenario.servers.broker().address()));
    command.addAll(List.of(arguments));
    return scenario.start(command);
  }
}
