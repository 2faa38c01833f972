package dev.gantry.sink.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.rows.ColumnBatch;
import dev.gantry.sink.rows.FieldLayout;
import dev.gantry.sink.rows.RowBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Two writers with sixteen files each take more than twice the heap, in a JVM of their own. */
public class WriterMemoryBudgetTest {
  private static final Schema COLUMNS =
      new Schema(
          NestedField.optional(1, "part", Types.IntegerType.get()),
          NestedField.optional(2, "noise", Types.BinaryType.get()));
  private static final int BLOCKS = 200;
  private static final int ROWS_PER_BLOCK = 256;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void rowsInColumnsAndRecordsFitASmallHeap() throws Exception {
    Map<String, Process> writers = Map.of("columns", write("columns"), "records", write("records"));

    try {
      for (Map.Entry<String, Process> form : writers.entrySet()) {
        Process child = form.getValue();
        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
            .as(form.getKey())
            .endsWith(BLOCKS * ROWS_PER_BLOCK + " rows");
        assertThat(child.waitFor()).isZero();
      }
    } finally {
      writers.values().forEach(Process::destroyForcibly);
    }
  }

  private Process write(String form) throws IOException {
    return new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-Xmx96m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            WriterMemoryBudgetTest.class.getName(),
            folder.newFolder().toString(),
            form)
        .redirectErrorStream(true)
        .start();
  }

  public static void main(String[] arguments) {
    Table table =
        new HadoopTables()
            .create(
                COLUMNS, PartitionSpec.builderFor(COLUMNS).identity("part").build(), arguments[0]);
    List<PartitionedFiles> writers =
        List.of(
            new PartitionedFiles(table, COLUMNS, FileNames.INGESTED),
            new PartitionedFiles(table, COLUMNS, FileNames.INGESTED));
    Random random = new Random(1);
    for (int block = 0; block < BLOCKS; block++) {
      List<Record> records = new ArrayList<>();
      ColumnBatch columns = new ColumnBatch(FieldLayout.of(COLUMNS).orElseThrow());
      for (int row = 0; row < ROWS_PER_BLOCK; row++) {
        byte[] noise = new byte[4096];
        random.nextBytes(noise);
        records.add(
            GenericRecord.create(COLUMNS).copy("part", row % 16, "noise", ByteBuffer.wrap(noise)));
        columns.append(records.get(row));
      }
      RowBatch.of(arguments[1].equals("columns") ? columns : records)
          .writeTo(writers.get(block % 2));
    }
    System.out.print(
        writers.stream()
                .flatMap(writer -> writer.finish().stream())
                .mapToLong(DataFile::recordCount)
                .sum()
            + " rows");
  }
}
