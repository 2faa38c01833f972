package dev.gantry.pipeline.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.pipeline.Jobs;
import dev.gantry.pipeline.RandomRows;
import dev.gantry.pipeline.mapping.RowJson;
import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Any row of any schema, written as JSON, comes back from the table equal. */
public class RoundTripTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  /** In a JVM of its own, since other tests run in this one at the same time. */
  @Test
  public void inEveryFormatVersionAndWhateverTheJvmsZoneAndLocale() throws Exception {
    Process child =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                RoundTripTest.class.getName(),
                folder.getRoot().toString())
            .redirectErrorStream(true)
            .start();

    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as(output).isZero();
  }

  public static void main(String[] arguments) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
    Locale.setDefault(Locale.forLanguageTag("tr-TR-u-nu-arab"));
    for (int seed = 0; seed < 90; seed++) {
      roundTrip(seed, arguments[0] + "/" + seed);
    }
  }

  private static void roundTrip(int seed, String location) throws Exception {
    RandomRows random = new RandomRows(seed);
    Table table =
        new HadoopTables()
            .create(
                random.schema(),
                PartitionSpec.unpartitioned(),
                Map.of("format-version", String.valueOf(1 + seed % 3)),
                location);
    Schema schema = table.schema();
    List<Record> rows = Stream.generate(() -> random.row(schema.asStruct())).limit(40).toList();
    RowDecoder decoder =
        RowDecoder.of(
            Jobs.parse("time-zone: America/New_York\n" + Jobs.text("unused: int")), schema);

    PartitionedFiles files = new PartitionedFiles(table, schema, FileNames.INGESTED);
    for (Record row : rows) {
      String json = RowJson.text(RowJson.of(row, schema.asStruct()));
      decoder.decode(RowDecoderTest.message(json.getBytes(UTF_8))).rows().forEach(files::write);
    }
    AppendFiles append = table.newAppend();
    files.finish().forEach(append::appendFile);
    append.commit();

    try (CloseableIterable<Record> stored = IcebergGenerics.read(table).build()) {
      assertThat(comparable(stored)).as("seed %d: %s", seed, schema).isEqualTo(comparable(rows));
    }
  }

  /** Records compare arrays by identity. */
  private static Object comparable(Object value) {
    if (value instanceof Record struct) {
      return comparable(IntStream.range(0, struct.size()).mapToObj(struct::get).toList());
    }
    if (value instanceof Map<?, ?> map) {
      return List.of(comparable(map.keySet()), comparable(map.values()));
    }
    if (value instanceof Iterable<?> items) {
      return StreamSupport.stream(items.spliterator(), false)
          .map(RoundTripTest::comparable)
          .toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
