package dev.gantry.sink;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Catalog settings for tests. */
public final class Catalogs {
  private Catalogs() {}

  /** A table of one number, in a Hadoop catalog that has these further settings. */
  public static Destination numbersIn(File folder, Map<String, String> more) {
    Map<String, String> catalog = new HashMap<>(more);
    catalog.putAll(Map.of("type", "hadoop", "warehouse", folder.toString()));
    return Destination.of(catalog, "db.t")
        .withColumns(new Schema(NestedField.optional(1, "n", Types.LongType.get())));
  }

  /** Unlike a Hadoop catalog, it can register a table, and drop one without its files. */
  public static Map<String, String> jdbcIn(File folder) {
    return Map.of(
        "type",
        "jdbc",
        "uri",
        "jdbc:sqlite:" + folder + "/catalog.db?synchronous=OFF",
        "warehouse",
        folder + "/warehouse");
  }
}
