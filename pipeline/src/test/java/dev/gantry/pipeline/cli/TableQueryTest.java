package dev.gantry.pipeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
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

public class TableQueryTest {
  private static final Schema SCHEMA =
      new Schema(
          NestedField.optional(1, "id", Types.UUIDType.get()),
          NestedField.optional(2, "n", Types.IntegerType.get()),
          NestedField.optional(
              3,
              "holder",
              Types.StructType.of(NestedField.optional(4, "id", Types.UUIDType.get()))));
  private static final List<String> IDS =
      List.of(
          "123e4567-e89b-12d3-a456-426614174000",
          "123e4567-e89b-12d3-2456-426614174000",
          "ffffffff-ffff-ffff-ffff-ffffffffffff");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aUuidIsFoundInAFileThatHasBothSigns() {
    Table table = new HadoopTables().create(SCHEMA, folder.getRoot().toString());
    PartitionedFiles files = new PartitionedFiles(table, SCHEMA, FileNames.INGESTED);
    for (String text : IDS) {
      UUID id = UUID.fromString(text);
      Record holder = GenericRecord.create(SCHEMA.findType("holder").asStructType()).copy("id", id);
      files.write(GenericRecord.create(SCHEMA).copy("id", id, "n", 1, "holder", holder));
    }
    files.write(GenericRecord.create(SCHEMA));
    table.newAppend().appendFile(files.finish().get(0)).commit();

    for (String id : IDS) {
      assertThat(count(table, "id=" + id)).as(id).isOne();
      assertThat(count(table, "holder.id=" + id, "n=1")).as(id).isOne();
      assertThat(count(table, "id=" + id, "n=2")).as(id).isZero();
    }
    assertThat(count(table, "id=" + new UUID(1, 1))).isZero();
  }

  private static long count(Table table, String... conditions) {
    return new TableQuery(table, List.of(conditions), ZoneOffset.UTC).count();
  }
}
