package dev.gantry.pipeline.parquet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.pipeline.Jobs;
import dev.gantry.pipeline.RandomRows;
import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import dev.gantry.sink.parquet.ParquetSettings;
import dev.gantry.sink.rows.ColumnBatch;
import dev.gantry.sink.rows.FieldLayout;
import dev.gantry.sink.rows.RowBatch;
import dev.gantry.sink.table.FileRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Holds the columnar writer to Iceberg's own, with DuckDB as a reader that shares no code with
 * either.
 */
public class ColumnarWriterTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theSameRowsPartitionsAndMetricsOnAnySchema() throws Exception {
    int compared = 0;
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckDb.createStatement()) {
      for (int seed = 0; seed < 90; seed++) {
        RandomRows random = new RandomRows(seed, List.of("plate", "车牌"));
        Schema schema = random.schema();
        if (FieldLayout.of(schema).isPresent()) {
          Table table = table(schema, seed);
          List<Record> distinct =
              Stream.generate(() -> random.row(table.schema().asStruct()))
                  .limit(seed % 2 == 0 ? 5 : 700)
                  .toList();
          compare(table, drawn(distinct, 1, seed), sql, "seed " + seed);
          compare(table, drawn(distinct, 200, seed), sql, "in runs, seed " + seed);
          compared++;
        }
      }
    }
    assertThat(compared).isGreaterThan(30);
  }

  @Test
  public void aFilterThatSkipsPagesFindsItsRows() throws Exception {
    Schema schema = Jobs.schema(Jobs.parse(Jobs.text("n: bigint; s: string; x: double")));
    Table table =
        new HadoopTables()
            .create(
                schema,
                PartitionSpec.unpartitioned(),
                Map.of(
                    "write.parquet.page-row-limit",
                    "100",
                    "write.parquet.row-group-size-bytes",
                    "9000"),
                folder.newFolder().toString());
    List<Record> rows =
        LongStream.range(-3000, 3000)
            .mapToObj(
                n ->
                    GenericRecord.create(table.schema())
                        .copy(
                            "n",
                            n,
                            "s",
                            n % 7 == 0 ? null : (n < 0 ? "a" : "晋") + n / 50,
                            "x",
                            n / 2.0))
            .toList();
    DataFile file = write(table, columns(table, rows)).get(0);

    assertThat(file.splitOffsets()).hasSizeGreaterThan(2);
    Map<FilterPredicate, String> filters =
        Map.of(
            FilterApi.eq(FilterApi.longColumn("n"), -1234L), "n = -1234",
            FilterApi.eq(FilterApi.binaryColumn("s"), Binary.fromString("晋31")), "s = '晋31'",
            FilterApi.lt(FilterApi.doubleColumn("x"), -1450.0), "x < -1450");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckDb.createStatement()) {
      assertThat(
              filters.values().stream()
                  .map(
                      where ->
                          query(
                                  sql,
                                  "SELECT count(*) FROM " + read(List.of(file)) + " WHERE " + where)
                              .get(0)))
          .containsExactlyInAnyOrder("1", "43", "100");
    }
    // DuckDB filters row groups. Parquet's own reader also filters pages, and must keep just one.
    for (FilterPredicate filter : filters.keySet()) {
      try (ParquetFileReader reader =
          ParquetFileReader.open(
              new LocalInputFile(Path.of(file.location())),
              ParquetReadOptions.builder().withRecordFilter(FilterCompat.get(filter)).build())) {
        assertThat(reader.getFilteredRecordCount()).as(filters.get(filter)).isEqualTo(100);
      }
    }
  }

  private static List<Record> drawn(List<Record> distinct, int longestRun, int seed) {
    Random random = new Random(seed);
    return Stream.generate(() -> distinct.get(random.nextInt(distinct.size())))
        .flatMap(row -> Collections.nCopies(1 + random.nextInt(longestRun), row).stream())
        .limit(1200)
        .toList();
  }

  private void compare(Table table, List<Record> rows, Statement sql, String seed) {
    List<DataFile> expected = write(table, rows);
    List<DataFile> actual = write(table, columns(table, rows));

    assertThat(ParquetSettings.of(table, table.schema())).isPresent();
    assertThat(actual.stream().map(file -> facts(table, file)))
        .as(seed)
        .containsExactlyInAnyOrderElementsOf(
            expected.stream().map(file -> facts(table, file)).toList());
    for (String query :
        List.of(
            "SELECT t::VARCHAR FROM %s t ORDER BY 1",
            "SELECT DISTINCT (name, type, field_id, logical_type)::VARCHAR FROM %s ORDER BY 1")) {
      String function = query.contains("field_id") ? "parquet_schema" : "read_parquet";
      assertThat(query(sql, query.formatted(read(actual).replace("read_parquet", function))))
          .as(seed)
          .isEqualTo(query(sql, query.formatted(read(expected).replace("read_parquet", function))));
    }
  }

  private static List<Object> facts(Table table, DataFile file) {
    List<Record> rows = new ArrayList<>();
    FileRows.read(table, table.io().newInputFile(file.location()), rows::add);
    return Arrays.asList(
        table.spec().partitionToPath(file.partition()),
        file.recordCount(),
        new HashMap<>(file.valueCounts()),
        new HashMap<>(file.nullValueCounts()),
        new HashMap<>(file.nanValueCounts()),
        inHex(table, file.lowerBounds()),
        inHex(table, file.upperBounds()),
        file.fileSizeInBytes() - table.io().newInputFile(file.location()).getLength(),
        rows);
  }

  private static Map<Integer, String> inHex(Table table, Map<Integer, ByteBuffer> bounds) {
    Map<Integer, String> hex = new HashMap<>();
    bounds.forEach(
        (id, bound) -> hex.put(id, HexFormat.of().formatHex(ByteBuffers.toByteArray(bound))));
    // Iceberg merges row groups' UUID bounds in another order than Parquet's, so they depend on
    // where the groups end.
    if (table.properties().get("write.parquet.row-group-size-bytes").equals("2000")) {
      hex.keySet().removeIf(id -> table.schema().findType(id).equals(Types.UUIDType.get()));
    }
    return hex;
  }

  private Table table(Schema schema, int seed) throws IOException {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    NestedField first = schema.columns().get(0);
    if (first.type().isPrimitiveType() && seed % 2 == 0) {
      spec.identity(first.name());
    } else if (Transforms.bucket(3).canTransform(first.type())) {
      spec.bucket(first.name(), seed % 3 == 0 ? 20 : 3);
    }
    return new HadoopTables()
        .create(
            schema,
            spec.build(),
            Map.of(
                "write.parquet.compression-codec",
                    List.of("zstd", "gzip", "snappy", "uncompressed").get(seed / 2 % 4),
                "write.metadata.metrics.default", seed % 5 == 0 ? "full" : "truncate(2)",
                "write.parquet.page-row-limit", seed % 3 == 0 ? "20000" : "97",
                "write.parquet.dict-size-bytes", seed % 7 < 3 ? "600" : "100000",
                "write.parquet.row-group-size-bytes", seed % 11 < 4 ? "2000" : "1000000"),
            folder.newFolder().toString());
  }

  private static ColumnBatch columns(Table table, List<Record> rows) {
    ColumnBatch columns = new ColumnBatch(FieldLayout.of(table.schema()).orElseThrow());
    rows.forEach(columns::append);
    return columns;
  }

  private static List<DataFile> write(Table table, List<Record> rows) {
    PartitionedFiles files = new PartitionedFiles(table, table.schema(), FileNames.INGESTED);
    RowBatch.of(rows).writeTo(files);
    return files.finish();
  }

  private static String read(List<DataFile> files) {
    return files.stream().map(DataFile::location).collect(joining("','", "read_parquet(['", "'])"));
  }

  private static List<String> query(Statement sql, String query) {
    List<String> values = new ArrayList<>();
    try (ResultSet rows =
        sql.executeQuery(
            query.contains("read_parquet")
                ? query.replace("'])", "'], hive_partitioning = false)")
                : query)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    } catch (SQLException e) {
      throw new AssertionError(query, e);
    }
    return values;
  }
}
