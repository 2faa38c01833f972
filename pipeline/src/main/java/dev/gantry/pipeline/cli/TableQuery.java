package dev.gantry.pipeline.cli;

import dev.gantry.pipeline.mapping.ValueParser;
import dev.gantry.pipeline.message.Refusal;
import dev.gantry.sink.InvalidJobException;
import dev.gantry.sink.keyed.DeletedRows;
import dev.gantry.sink.table.ColumnTypes;
import dev.gantry.sink.table.FileRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The rows of a table that meet {@code COLUMN=VALUE} conditions. */
final class TableQuery {
  private final Table table;
  private Expression filter = Expressions.alwaysTrue();

  /**
   * These stay out of the filter. Iceberg compares UUIDs as signed numbers with Parquet's unsigned
   * bounds, and so would skip files that hold a match.
   */
  private @Nullable Predicate<Record> uuidConditions;

  TableQuery(Table table, List<String> conditions, ZoneId zone) {
    this.table = table;
    for (String condition : conditions) {
      UnboundPredicate<?> parsed = parse(condition, table.schema(), zone);
      if (parsed.op() == Expression.Operation.EQ && parsed.literal().value() instanceof UUID uuid) {
        BoundReference<?> column = parsed.ref().bind(table.schema().asStruct(), true);
        Predicate<Record> matches = row -> uuid.equals(column.eval(row));
        uuidConditions = uuidConditions == null ? matches : uuidConditions.and(matches);
      } else {
        filter = Expressions.and(filter, parsed);
      }
    }
  }

  /** Gives rows until {@code more} returns false, and says whether it gave them all. */
  boolean forEach(Predicate<Record> more) {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).where(filter).build()) {
      for (Record row : rows) {
        if ((uuidConditions == null || uuidConditions.test(row)) && !more.test(row)) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long count() {
    if (uuidConditions == null) {
      List<FileScanTask> files = FileRows.plan(table.newScan().filter(filter));
      if (files.stream().allMatch(file -> file.residual().op() == Expression.Operation.TRUE)) {
        return files.stream()
            .mapToLong(file -> file.file().recordCount() - DeletedRows.count(table, file))
            .sum();
      }
    }
    AtomicLong rows = new AtomicLong();
    forEach(row -> rows.incrementAndGet() > 0);
    return rows.get();
  }

  private static UnboundPredicate<?> parse(String condition, Schema schema, ZoneId zone) {
    String[] parts = condition.split("=", 2);
    if (parts.length < 2) {
      throw new InvalidJobException("--where " + condition + ": write COLUMN=VALUE.");
    }
    if (condition.indexOf('\uFFFD') >= 0) {
      throw new InvalidJobException(
          "--where: Java could not read the value in this locale. Set LC_ALL=C.UTF-8.");
    }
    NestedField field = schema.caseInsensitiveFindField(parts[0].strip());
    if (field == null
        || schema.accessorForField(field.fieldId()) == null
        || field.type().isNestedType()) {
      throw new InvalidJobException(
          "--where: %s is not a column of single values. The columns are %s."
              .formatted(parts[0], ColumnTypes.names(schema)));
    }
    if (field.type().isVariantType()) {
      throw new InvalidJobException(
          "--where: " + parts[0] + " is a variant, which cannot be compared.");
    }
    String name = schema.findColumnName(field.fieldId());
    try {
      Object value = ValueParser.parse(parts[1], field.type(), zone);
      if (value instanceof Number number && Double.isNaN(number.doubleValue())) {
        return Expressions.isNaN(name);
      }
      return value == null ? Expressions.isNull(name) : Expressions.equal(name, literal(value));
    } catch (Refusal | IllegalArgumentException e) {
      throw new InvalidJobException("--where " + name + ": " + e.getMessage() + ".", e);
    }
  }

  /** Iceberg's expressions take times as ISO text. */
  private static Object literal(Object value) {
    return value instanceof TemporalAccessor ? value.toString() : value;
  }
}
