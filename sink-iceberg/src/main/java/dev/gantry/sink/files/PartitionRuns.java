package dev.gantry.sink.files;

import dev.gantry.sink.rows.ColumnBatch;
import dev.gantry.sink.rows.ColumnValues;
import dev.gantry.sink.rows.FieldLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.jspecify.annotations.Nullable;

/** Finds the runs of consecutive rows that share a table partition. */
final class PartitionRuns {
  private record Source(int position, int column, Function<@Nullable Object, Object> transform) {}

  private final List<Source> sources = new ArrayList<>();

  @SuppressWarnings("unchecked")
  PartitionRuns(PartitionSpec spec, FieldLayout layout) {
    for (int position = 0; position < spec.fields().size(); position++) {
      PartitionField field = spec.fields().get(position);
      if (!field.transform().isVoid()) {
        int column = layout.columnOf(field.sourceId());
        sources.add(
            new Source(
                position,
                column,
                ((Transform<Object, Object>) field.transform())
                    .bind(layout.leaves().get(column).type())));
      }
    }
  }

  /**
   * Sets the key to the partition of the row {@code from}, and gives the first later row that is
   * not in it.
   */
  int endOfRun(ColumnBatch rows, int from, PartitionKey key) {
    for (Source source : sources) {
      key.set(source.position(), value(source, rows, from));
    }
    for (int row = from + 1; row < rows.size(); row++) {
      for (Source source : sources) {
        if (!Objects.equals(value(source, rows, row), key.get(source.position(), Object.class))) {
          return row;
        }
      }
    }
    return rows.size();
  }

  private static Object value(Source source, ColumnBatch rows, int row) {
    return source.transform().apply(ColumnValues.getInternal(rows.column(source.column()), row));
  }
}
