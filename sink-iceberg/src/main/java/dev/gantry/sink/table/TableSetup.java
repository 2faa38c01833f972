package dev.gantry.sink.table;

import static java.util.Objects.requireNonNullElse;

import dev.gantry.sink.Destination;
import dev.gantry.sink.InvalidJobException;
import dev.gantry.sink.SourceTopic;
import dev.gantry.sink.failure.Causes;
import dev.gantry.sink.failure.Failures;
import dev.gantry.sink.ledger.LedgerFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates a destination's namespace and table, or checks the table that is there. */
public final class TableSetup {
  private static final Logger LOG = LoggerFactory.getLogger(TableSetup.class);

  private static final String CREATED = "gantry.created";

  private TableSetup() {}

  public static boolean wasCreatedByGantry(Table table) {
    return PropertyUtil.propertyAsBoolean(table.properties(), CREATED, false);
  }

  public static Table createOrCheck(Tables tables, Destination destination) {
    return createOrCheck(tables, destination, List.of());
  }

  /** {@code topics} are those whose ledger the table will hold. */
  public static Table createOrCheck(
      Tables tables, Destination destination, List<? extends SourceTopic> topics) {
    WriteSettings.checkProperties(destination.properties());
    if (destination.key().isPresent() && hasFormatOne(tables, destination)) {
      throw new InvalidJobException(
          "A table in format 1 cannot delete a row, so it cannot have a key. "
              + (tables.exists()
                  ? "Upgrade it with ALTER TABLE %s SET TBLPROPERTIES ('format-version' = '2')."
                      .formatted(destination.table())
                  : "Set format-version to 2 or 3 in table.properties."));
    }
    if (!tables.exists()) {
      Schema schema = columnsFor(tables, destination);
      PartitionSpec spec = specOfNewTable(destination, schema);
      Map<String, String> properties =
          new HashMap<>(metadataCompression(tables.settings(), topics));
      properties.putAll(WriteSettings.withFormatFor(schema, destination.properties()));
      try {
        create(tables, tables.name(), schema, spec, properties);
      } catch (RuntimeException e) {
        throw !(e instanceof InvalidJobException)
                && Failures.isNonRetriable(e)
                && !Failures.isDenied(e)
            ? new InvalidJobException(
                "The catalog refuses to create %s: %s.%s"
                    .formatted(
                        tables.name(),
                        Causes.rootMessage(e),
                        WriteSettings.adviceOnNewTypes(schema)),
                e)
            : e;
      }
    }
    check(tables.main(), destination);
    WriteSettings.checkPartitioning(tables.main().spec());
    WriteSettings.checkColumns(tables.main().schema());
    return tables.main();
  }

  /**
   * Throws {@link InvalidJobException} unless a table can have these columns and the destination's
   * partitioning.
   */
  public static PartitionSpec specOfNewTable(Destination destination, Schema columns) {
    PartitionSpec spec = PartitionTerms.parse(destination.partitionBy().orElse(List.of()), columns);
    WriteSettings.checkPartitioning(spec);
    WriteSettings.checkColumns(columns);
    return spec;
  }

  private static boolean hasFormatOne(Tables tables, Destination destination) {
    String byDefault = catalogDefault(tables.settings(), TableProperties.FORMAT_VERSION);
    return tables.exists()
        ? TableUtil.formatVersion(tables.main()) == 1
        : "1"
            .equals(
                destination.properties().getOrDefault(TableProperties.FORMAT_VERSION, byDefault));
  }

  /** The columns that rows will have: the checked table's, or else those of the table to be. */
  public static Schema columnsFor(Tables tables, Destination destination) {
    if (tables.exists()) {
      check(tables.main(), destination);
      return tables.main().schema();
    }
    return destination
        .columns()
        .orElseThrow(
            () ->
                new InvalidJobException(
                    "The table "
                        + destination.table()
                        + " does not exist. Give table.columns to create it."));
  }

  public static void create(
      Tables tables,
      TableIdentifier name,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties) {
    Catalog catalog = tables.catalog();
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(name.namespace())) {
      unlessAnotherLaunchDid(() -> namespaces.createNamespace(name.namespace()));
    }
    unlessAnotherLaunchDid(
        () -> {
          catalog
              .buildTable(name, schema)
              .withPartitionSpec(spec)
              .withProperty(CREATED, "true")
              .withProperties(hiveReadable(tables.settings()))
              .withProperties(properties)
              .create();
          LOG.info("Created the table {}.", name);
        });
  }

  public static void applyProperties(Table table, Destination destination) {
    Map<String, String> changes = new TreeMap<>(destination.properties());
    changes.entrySet().removeAll(table.properties().entrySet());
    changes.remove(TableProperties.FORMAT_VERSION);
    if (!changes.isEmpty()) {
      UpdateProperties update = table.updateProperties();
      changes.forEach(update::set);
      update.commit();
      LOG.info("Set the table properties {}.", changes.keySet());
    }
  }

  /** Without this the metastore's entry has no storage handler, and Hive reads nothing. */
  private static Map<String, String> hiveReadable(Map<String, String> catalog) {
    return unlessTheCatalogSays(catalog, TableProperties.ENGINE_HIVE_ENABLED, "true");
  }

  /**
   * Every snapshot repeats the ledger, which is long for a wide topic. An existing table is left
   * alone, since two writers with different codecs could both win a commit in a Hadoop catalog.
   */
  private static Map<String, String> metadataCompression(
      Map<String, String> catalog, List<? extends SourceTopic> topics) {
    return topics.stream().anyMatch(topic -> LedgerFormat.isWide(topic.partitionCount()))
        ? unlessTheCatalogSays(catalog, TableProperties.METADATA_COMPRESSION, "gzip")
        : Map.of();
  }

  private static Map<String, String> unlessTheCatalogSays(
      Map<String, String> catalog, String property, String value) {
    return Map.of(property, requireNonNullElse(catalogDefault(catalog, property), value));
  }

  private static @Nullable String catalogDefault(Map<String, String> catalog, String property) {
    return catalog.get(CatalogProperties.TABLE_DEFAULT_PREFIX + property);
  }

  private static void unlessAnotherLaunchDid(Runnable create) {
    try {
      create.run();
    } catch (AlreadyExistsException e) {
      LOG.debug("Another launch created it first", e);
    }
  }

  private static void check(Table table, Destination destination) {
    check(table, table.schema(), destination);
  }

  /** Throws {@link InvalidJobException} unless the table, with these columns, is the one wanted. */
  public static void check(Table table, Schema columns, Destination destination) {
    List<String> differences = new ArrayList<>();
    for (NestedField wanted : destination.columns().map(Schema::columns).orElse(List.of())) {
      differenceIn(columns, wanted).ifPresent(differences::add);
    }
    if (differences.isEmpty() && destination.partitionBy().isPresent()) {
      List<String> wanted =
          PartitionTerms.describe(
              PartitionTerms.parse(destination.partitionBy().get(), table.schema()));
      List<String> found = PartitionTerms.describe(table.spec());
      // Another engine may have changed the partitioning since the job file was written.
      if (table.specs().values().stream().map(PartitionTerms::describe).noneMatch(wanted::equals)) {
        differences.add("it is partitioned by " + found + ", not " + wanted);
      }
    }
    String wantedVersion = destination.properties().get(TableProperties.FORMAT_VERSION);
    String version = String.valueOf(TableUtil.formatVersion(table));
    if (wantedVersion != null && !wantedVersion.equals(version)) {
      differences.add("its format-version is " + version + ", not " + wantedVersion);
    }
    if (!differences.isEmpty()) {
      throw new InvalidJobException(
          "The table %s does not match the job: %s. Change the job, or alter the table."
              .formatted(destination.table(), String.join("; ", differences)));
    }
  }

  /** A struct may have gained fields. */
  private static boolean holds(Type found, Type wanted) {
    if (!found.isNestedType() || found.typeId() != wanted.typeId()) {
      return found.equals(wanted);
    }
    StructType fields = StructType.of(found.asNestedType().fields());
    return wanted.asNestedType().fields().stream()
        .allMatch(
            field -> {
              NestedField same = fields.caseInsensitiveField(field.name());
              return same != null && holds(same.type(), field.type());
            });
  }

  private static Optional<String> differenceIn(Schema schema, NestedField wanted) {
    NestedField found = schema.asStruct().caseInsensitiveField(wanted.name());
    if (found == null) {
      return Optional.of("it has no column " + wanted.name());
    }
    String foundType = ColumnTypes.describe(found.type());
    String wantedType = ColumnTypes.describe(wanted.type());
    if (!holds(found.type(), wanted.type())) {
      return Optional.of("its column " + found.name() + " is " + foundType + ", not " + wantedType);
    }
    return wanted.isRequired() && found.isOptional()
        ? Optional.of("its column " + found.name() + " allows null")
        : Optional.empty();
  }
}
