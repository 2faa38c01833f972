package dev.gantry.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gantry.sink.table.Iterables;
import dev.gantry.sink.table.Tables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The sink with a source of the user's own, as docs/java-api.md shows. */
public class WriteToIcebergTest {
  private static final Schema COLUMNS =
      new Schema(NestedField.optional(1, "line", Types.StringType.get()));
  private static final List<String> LINES =
      Stream.concat(
              Stream.of("a/b", "", "null", "晋".repeat(300)),
              IntStream.range(0, 40).mapToObj(String::valueOf))
          .toList();

  @Rule public final TemporaryFolder warehouse = new TemporaryFolder();

  /** At each tick, offers the lines that the table does not have yet. */
  static class ReadLines extends DoFn<Long, Chunk> {
    private final Launch launch;

    ReadLines(Launch launch) {
      this.launch = launch;
    }

    @ProcessElement
    public void tick(OutputReceiver<Chunk> out) {
      long from = launch.positions("lines").get(0).nextOffset();
      long to = Math.min(from + 25, LINES.size());
      Chunk.Builder chunk = Chunk.builder(launch.schema(), "lines", 0, from, to);
      for (String line : LINES.subList((int) from, (int) to)) {
        chunk.addRow(
            GenericRecord.create(launch.schema()).copy("line", line), System.currentTimeMillis());
      }
      out.output(chunk.build());
    }
  }

  @Test
  public void linesLandOnceThoughTheyAreOfferedManyTimes() throws IOException {
    assertAllLand(List.of(Launch.start(destination(), List.of(new NumberedTopic("lines", 1)))));
  }

  @Test
  public void twoTablesWithOneRunIdEachGetTheirOwnCommitsAndMaintenance() throws IOException {
    UUID id = UUID.randomUUID();

    assertAllLand(
        Stream.of("db.one", "db.two")
            .map(
                table ->
                    Launch.start(
                        destination(table), List.of(new NumberedTopic("lines", 1)), () -> {}, id))
            .toList());
  }

  private static void assertAllLand(List<Launch> launches) throws IOException {
    DirectOptions options = PipelineOptionsFactory.as(DirectOptions.class);
    options.setBlockOnRun(false);
    Pipeline pipeline = Pipeline.create(options);
    for (Launch launch : launches) {
      String table = launch.destination().table();
      pipeline
          .apply(
              "Tick " + table,
              GenerateSequence.from(0).withRate(2, org.joda.time.Duration.standardSeconds(1)))
          .apply("Read " + table, ParDo.of(new ReadLines(launch)))
          .setCoder(Chunk.coder())
          .apply("Write " + table, WriteToIceberg.of(launch));
    }

    Set<Thread> earlier = Thread.getAllStackTraces().keySet();
    PipelineResult result = pipeline.run();
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () ->
                  launches.stream()
                      .allMatch(
                          launch -> launch.positions("lines").get(0).nextOffset() == LINES.size()));
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> !earlier.contains(thread))
          .filteredOn(thread -> thread.getName().equals("gantry-maintenance"))
          .hasSizeGreaterThanOrEqualTo(launches.size());
    } finally {
      result.cancel();
    }

    for (Launch launch : launches) {
      List<Object> stored = new ArrayList<>();
      try (Tables tables = Tables.connect(launch.destination())) {
        Iterables.forEachAndClose(
            IcebergGenerics.read(tables.main()).build(), row -> stored.add(row.get(0)));
      }
      assertThat(stored).containsExactlyInAnyOrderElementsOf(LINES);
    }
  }

  @Test
  public void aPipelineThatWouldNeverCommitIsRefused() {
    Launch launch = Launch.start(destination(), List.of(new NumberedTopic("lines", 1)));
    assertThatThrownBy(
            () ->
                Pipeline.create()
                    .apply(Create.empty(Chunk.coder()))
                    .apply(WriteToIceberg.of(launch)))
        .hasMessageContaining("needs an unbounded input");

    PCollection<Chunk> onFlink =
        Pipeline.create(PipelineOptionsFactory.fromArgs("--runner=FlinkRunner").create())
            .apply(GenerateSequence.from(0))
            .apply(ParDo.of(new ReadLines(launch)))
            .setCoder(Chunk.coder());
    assertThatThrownBy(() -> onFlink.apply(WriteToIceberg.of(launch)))
        .hasMessageContaining("Checkpointing is off");
  }

  private Destination destination() {
    return destination("db.lines");
  }

  private Destination destination(String table) {
    return Destination.of(
            Map.of("type", "hadoop", "warehouse", warehouse.getRoot().toString()), table)
        .withColumns(COLUMNS)
        .withPartitionBy(List.of("line"));
  }
}
