package dev.gantry.benchmark;

import dev.gantry.pipeline.job.JobFile;
import dev.gantry.sandbox.Checkout;
import dev.gantry.sandbox.Sandbox;
import dev.gantry.sink.Destination;
import dev.gantry.sink.Launch;
import dev.gantry.sink.MaintenancePolicy;
import dev.gantry.sink.SourceTopic;
import dev.gantry.sink.commit.IcebergLedgerStore;
import dev.gantry.sink.commit.LedgerStore;
import dev.gantry.sink.commit.TableChange;
import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import dev.gantry.sink.ledger.Ledger;
import dev.gantry.sink.ledger.LedgerProperty;
import dev.gantry.sink.ledger.PartitionEntry;
import dev.gantry.sink.maintenance.MaintenanceScheduler;
import dev.gantry.sink.table.FileRows;
import dev.gantry.sink.table.Iterables;
import dev.gantry.sink.table.Tables;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Makes a day's commits, 5 s apart on a pretended clock, with a round of maintenance after each
 * minute's.
 */
@Command(name = "day", description = "Drives one day's commits and maintenance as fast as it can.")
final class DayOfCommits implements Callable<Integer> {
  private static final Duration STEP = Duration.ofSeconds(5);
  private static final int ROWS_PER_COMMIT = 25;
  private static final int COMMITS_PER_ROUND = 12;

  @Option(
      names = "--commits",
      paramLabel = "N",
      defaultValue = "17280",
      description = "How many (default: 17280).")
  private int commits;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      defaultValue = "4",
      description = "Kafka partitions in the ledger (default: 4).")
  private int partitions;

  @Option(
      names = "--unbroken-hours",
      paramLabel = "N",
      description = "keep-all-snapshots, in hours (default: the job file's default).")
  private @Nullable Integer unbrokenHours;

  @Option(names = "--property", paramLabel = "KEY=VALUE", description = "A property of the table.")
  private Map<String, String> properties = new HashMap<>();

  private final Map<Long, Instant> times = new HashMap<>();
  private final Random random = new Random(1);
  private Instant now = Instant.parse("2021-03-22T00:00:00Z");

  private record Source(
      String name, String id, int partitionCount, List<Long> startOffsets, boolean startWasChosen)
      implements SourceTopic {}

  @Override
  public Integer call() throws IOException {
    Path folder = Files.createTempDirectory("gantry-day-");
    Destination seed = JobFile.read(Checkout.file("docs/examples/merge.yaml")).destination();
    try (Sandbox sandbox = Sandbox.start(folder, 0, 0)) {
      sandbox.broker().stop();
      Destination destination =
          Destination.of(
                  Map.of(
                      "type",
                      "hive",
                      "uri",
                      sandbox.metastoreUri(),
                      "warehouse",
                      sandbox.warehouse()),
                  seed.table())
              .withColumns(seed.columns().orElseThrow())
              .withPartitionBy(seed.partitionBy().orElseThrow())
              .withProperties(properties)
              .withMaintenance(
                  new MaintenancePolicy(
                      true,
                      null,
                      MaintenancePolicy.DEFAULT.interval(),
                      unbrokenHours == null ? null : Duration.ofHours(unbrokenHours)));
      Launch.start(
          destination,
          List.of(
              new Source(
                  "test",
                  "id",
                  partitions,
                  random.longs(partitions, 1_000_000_000L, 1_001_000_000L).boxed().toList(),
                  true)));
      try (Tables tables = Tables.connect(destination)) {
        drive(tables, new MaintenanceScheduler(tables, destination, 0, 1));
      }
    }
    FileUtils.deleteDirectory(folder.toFile());
    return 0;
  }

  private void drive(Tables tables, MaintenanceScheduler scheduler) {
    System.out.println(
        "| Tenth | Mean commit, ms | Snapshots | Metadata, KB | Ledger, bytes | Live heap, MB | Files |\n|--:|--:|--:|--:|--:|--:|--:|");
    for (int tenth = 1, made = 0; tenth <= 10; tenth++) {
      LongSummaryStatistics nanos = new LongSummaryStatistics();
      while (made < commits * tenth / 10) {
        nanos.accept(commit(tables));
        if (++made % COMMITS_PER_ROUND == 0) {
          maintain(tables, scheduler);
        }
      }
      Table table = tables.main();
      ManagementFactory.getMemoryMXBean().gc();
      System.out.printf(
          Locale.ROOT,
          "| %d | %.0f | %d | %d | %d | %d | %d |%n",
          tenth,
          nanos.getAverage() / 1e6,
          Iterables.toList(table.snapshots()).size(),
          table
                  .io()
                  .newInputFile(
                      ((HasTableOperations) table).operations().current().metadataFileLocation())
                  .getLength()
              / 1000,
          LedgerProperty.read(table.properties()).orElseThrow().length(),
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1_000_000,
          FileRows.plan(table.newScan()).size());
    }
    for (int minute = 0; minute < 65; minute++) {
      now = now.plus(Duration.ofMinutes(1));
      maintain(tables, scheduler);
    }
    List<DataFile> files =
        FileRows.plan(tables.main().newScan()).stream().map(FileScanTask::file).toList();
    System.out.printf(
        Locale.ROOT,
        "%nAn hour later: %,d of %,d rows, in %d file(s), rewritten at most %d times.%n",
        files.stream().mapToLong(DataFile::recordCount).sum(),
        (long) commits * ROWS_PER_COMMIT,
        files.size(),
        files.stream()
            .mapToInt(file -> FileNames.generationOf(file.location()))
            .max()
            .orElseThrow());
  }

  /** Gives the time of the commit alone, from reading the ledger to the catalog's answer. */
  private long commit(Tables tables) {
    PartitionedFiles files =
        new PartitionedFiles(tables.main(), tables.main().schema(), FileNames.INGESTED);
    for (int row = 0; row < ROWS_PER_COMMIT; row++) {
      files.write(
          GenericRecord.create(tables.main().schema())
              .copy(
                  "carPlate",
                  "晋B" + random.nextInt(100_000),
                  "snapshotTimestamp",
                  now.toEpochMilli() + 200L * row,
                  "snapshotDate",
                  "20210322"));
    }
    List<DataFile> written = files.finish();
    now = now.plus(STEP);
    long started = System.nanoTime();
    IcebergLedgerStore store = new IcebergLedgerStore(tables);
    LedgerStore.View view = store.read();
    Ledger before = view.stored().verifiedLedger();
    // Partitions that were all alike would flatter a packed ledger.
    List<PartitionEntry> moved =
        before.topic("test").partitions().stream()
            .map(
                entry ->
                    new PartitionEntry(
                        entry.first(),
                        entry.next() + random.nextInt(10_000),
                        now.toEpochMilli() - random.nextInt(5000),
                        (int) (entry.first() % 8)))
            .toList();
    store.commit(
        view,
        before
            .successor(before.version() + 1)
            .withTopic(
                "test",
                before.topic("test").withPartitions(moved).withCompleteThrough(now.toEpochMilli())),
        new TableChange.Append(written));
    return System.nanoTime() - started;
  }

  private void maintain(Tables tables, MaintenanceScheduler scheduler) {
    tables.main().refresh();
    Set<Long> live = new HashSet<>();
    tables.main().snapshots().forEach(snapshot -> live.add(snapshot.snapshotId()));
    times.keySet().retainAll(live);
    live.forEach(id -> times.putIfAbsent(id, now));
    scheduler.runRound(now, snapshot -> times.getOrDefault(snapshot.snapshotId(), now), () -> {});
    tables.main().refresh();
  }
}
