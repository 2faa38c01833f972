package dev.gantry.sink.keyed;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.ledger.Counts;
import dev.gantry.sink.ledger.Ledger;
import dev.gantry.sink.ledger.PartitionEntry;
import dev.gantry.sink.ledger.PartitionId;
import dev.gantry.sink.ledger.Span;
import dev.gantry.sink.maintenance.Compaction;
import dev.gantry.sink.maintenance.CompactionPlanner;
import dev.gantry.sink.maintenance.MaintainedTable;
import dev.gantry.sink.maintenance.MaintenanceActions;
import dev.gantry.sink.rows.ColumnBatch;
import dev.gantry.sink.rows.FieldLayout;
import dev.gantry.sink.rows.RecordBatch;
import dev.gantry.sink.rows.RowBatch;
import dev.gantry.sink.table.FileRows;
import dev.gantry.sink.write.Batch;
import dev.gantry.sink.write.BatchWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.Test;

/**
 * Drives the real writer, committer and compaction through seeded schedules of faults. After every
 * step the table must equal a plain map that was fed the ledger's prefix.
 */
public class KeyedSimulationTest {
  private static final int SEEDS = 12;
  private static final int STEPS = 40;

  private enum Op {
    UPSERT,
    KEEP_BODY,
    MARK_IF_PRESENT,
    DELETE,
    TRUNCATE
  }

  private record Change(Op op, Record row) {}

  /** The map, and how far into each partition it has been fed. */
  private record Model(Map<Object, Record> rows, long[] fed, long[] truncatedAt) {
    Model copy() {
      return new Model(new HashMap<>(rows), fed.clone(), truncatedAt.clone());
    }
  }

  private static final Map<String, Integer> HAPPENED = new ConcurrentSkipListMap<>();

  private final List<List<Change>> topic = new ArrayList<>();
  private final List<Batch> inFlight = new ArrayList<>();
  private final Map<Long, Model> bySnapshot = new LinkedHashMap<>();
  private Random random;
  private KeyedRig rig;
  private boolean hasOrder;
  private Model model;
  private long[] readTo;
  private long clock;

  @Test
  public void everySnapshotIsItsPrefixAppliedByKey() {
    Long only = Long.getLong("simulation.seed");
    // In parallel, because a commit spends most of its time asleep in Iceberg's task pool.
    // A parallel stream could deadlock: those tasks need the common pool to close a Hadoop file.
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      (only == null ? LongStream.range(0, SEEDS) : LongStream.of(only))
          .mapToObj(seed -> CompletableFuture.runAsync(() -> simulateAfresh(seed), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
    }
    assertThat(HAPPENED)
        .allSatisfy(
            (what, times) -> assertThat(times).as(what).isGreaterThan(only == null ? 2 : 0));
    assertThat(HAPPENED.size())
        .as(HAPPENED.toString())
        .isGreaterThanOrEqualTo(only == null ? 9 : 0);
  }

  private static void simulateAfresh(long seed) {
    try {
      new KeyedSimulationTest().simulate(seed);
    } catch (AssertionError | IOException | RuntimeException e) {
      throw new AssertionError("With -Dsimulation.seed=" + seed, e);
    }
  }

  private void simulate(long seed) throws IOException {
    random = new Random(seed);
    hasOrder = seed / 2 % 2 == 0;
    rig = new KeyedRig(2 + (int) (seed % 2), hasOrder, seed / 4 % 3 == 0 ? 1 : 2);
    model = new Model(new HashMap<>(), new long[rig.partitions], new long[] {Long.MIN_VALUE});
    IntStream.range(0, rig.partitions).forEach(partition -> topic.add(new ArrayList<>()));
    launch();
    for (int step = 0; step < STEPS; step++) {
      switch (random.nextInt(16)) {
        case 0, 1, 2, 3, 4, 5 -> write();
        case 6, 7, 8, 9 -> commit(KeyedRig.Fault.NONE);
        case 10 -> commit(KeyedRig.Fault.FAILS);
        case 11 -> commit(KeyedRig.Fault.LANDS_AND_FAILS);
        case 12, 13 -> compactAroundCommits();
        case 14 -> actAsAnotherEngine();
        default -> killOrRollBack();
      }
      check();
    }
    inFlight.forEach(rig.committer::offer);
    rig.committer.commitWaiting();
    check();
    assertThat(model.fed()).as("the job has caught up").isEqualTo(readTo);
    rig.store.close();
  }

  private void launch() {
    rig.launch();
    inFlight.clear();
    readTo =
        rig.ledger().topic("a").partitions().stream().mapToLong(PartitionEntry::next).toArray();
  }

  /** One batch, or two that each come before the other in one partition. */
  private void write() {
    BatchWriter first = new BatchWriter(rig.tables, rig.run, KeyedRig.COLUMNS);
    if (rig.partitions == 2 && random.nextInt(5) == 0) {
      BatchWriter second = new BatchWriter(rig.tables, rig.run, KeyedRig.COLUMNS);
      read(0, first);
      read(0, second);
      read(1, second);
      read(1, first);
      inFlight.add(second.finish());
      note("crossed batches");
    } else {
      random
          .ints(1 + random.nextInt(3), 0, rig.partitions)
          .boxed()
          .toList()
          .forEach(partition -> read(partition, first));
    }
    inFlight.add(first.finish());
  }

  private void read(int partition, BatchWriter writer) {
    int from = (int) readTo[partition];
    // Now and then the list outgrows its one block, and the index its first size.
    int to = from + (random.nextInt(150) == 0 ? 5000 : 1 + random.nextInt(25));
    while (topic.get(partition).size() < to) {
      topic.get(partition).add(nextChange(partition, to - from > 25));
    }
    RowBatch rows =
        random.nextBoolean()
            ? new RecordBatch()
            : new ColumnBatch(FieldLayout.of(KeyedRig.COLUMNS).orElseThrow());
    KeyColumns columns = new KeyColumns(rig.key(), KeyedRig.COLUMNS);
    List<RowEdit> edits = new ArrayList<>();
    for (Change change : topic.get(partition).subList(from, to)) {
      long order = change.row().get(2) == null ? RowEdit.ALWAYS : (Long) change.row().get(2);
      switch (change.op()) {
        case DELETE -> edits.add(RowEdit.delete(rows.size(), columns.key(change.row()), order));
        case TRUNCATE -> edits.add(RowEdit.truncate(rows.size(), order));
        case KEEP_BODY -> edits.add(RowEdit.partial(rows.size(), List.of(5), false));
        case MARK_IF_PRESENT -> edits.add(RowEdit.partial(rows.size(), List.of(3, 4), true));
        default -> {}
      }
      if (change.op() != Op.DELETE && change.op() != Op.TRUNCATE) {
        rows.append(change.row());
      }
    }
    writer.add(
        new Span(new PartitionId("a", partition), from, to, Counts.ZERO, 0),
        rows,
        edits,
        List.of());
    readTo[partition] = to;
  }

  private Change nextChange(int partition, boolean manyKeys) {
    // With an order, negative keys come in any partition, and no two of their versions are equal.
    if (hasOrder && random.nextInt(8) == 0) {
      long version = (++clock + random.nextInt(30)) * 1_000_000 + clock % 1_000_000;
      return new Change(Op.UPSERT, KeyedRig.row(-1 - random.nextInt(4), version, 0, "v" + clock));
    }
    long id = (long) rig.partitions * random.nextInt(manyKeys ? 50_000 : 30) + partition;
    int kind = random.nextInt(100);
    Op op =
        kind < 65
            ? Op.UPSERT
            : kind < 77 ? Op.KEEP_BODY : kind < 83 ? Op.MARK_IF_PRESENT : Op.DELETE;
    op = kind == 99 && rig.partitions == 1 && !manyKeys ? Op.TRUNCATE : op;
    boolean lacksOrder =
        op == Op.MARK_IF_PRESENT || (op != Op.UPSERT && op != Op.KEEP_BODY && random.nextBoolean());
    Long version = lacksOrder ? null : (++clock + random.nextInt(60)) / 10 * 10_000_000;
    return new Change(
        op,
        KeyedRig.row(
            id,
            version,
            random.nextInt(5) == 0 ? null : random.nextInt(2),
            "v" + random.nextInt()));
  }

  private void commit(KeyedRig.Fault fault) {
    Collections.shuffle(inFlight, random);
    // Some batches come late, and some twice.
    for (Batch batch : List.copyOf(inFlight)) {
      if (random.nextInt(8) > 0) {
        rig.committer.offer(batch);
        inFlight.removeIf(other -> other == batch && random.nextInt(8) > 0);
      }
    }
    long version = rig.ledger().version();
    rig.nextFault = fault;
    rig.committer.commitWaiting();
    if (fault != KeyedRig.Fault.NONE && rig.nextFault == KeyedRig.Fault.NONE) {
      note(fault.name());
    }
    rig.nextFault = KeyedRig.Fault.NONE;
    if (rig.ledger().version() > version) {
      assertThat(rig.summary(SnapshotSummary.TOTAL_EQ_DELETES_PROP)).isZero();
      check();
      assertThat(
              rig.summary(SnapshotSummary.TOTAL_RECORDS_PROP)
                  - rig.summary(SnapshotSummary.TOTAL_POS_DELETES_PROP))
          .as("no delete dangles or repeats")
          .isEqualTo(model.rows().size());
    }
  }

  private void compactAroundCommits() {
    MaintenanceActions actions = new MaintenanceActions(rig.tables, rig.destination);
    List<Compaction> planned =
        new CompactionPlanner(MaintainedTable.MAIN).all(actions.current(MaintainedTable.MAIN));
    long version = rig.ledger().version();
    for (int commits = random.nextInt(3); commits > 0; commits--) {
      write();
      commit(KeyedRig.Fault.NONE);
    }
    for (Compaction compaction : planned) {
      if (actions.compact(compaction, () -> {}).isPresent()) {
        note(
            rig.ledger().version() > version
                ? "compactions of files that changed meanwhile"
                : "compactions");
      }
    }
  }

  private void actAsAnotherEngine() throws IOException {
    List<Record> rows = rig.rows();
    if (rows.isEmpty()) {
      return;
    }
    Record gone = rows.remove(random.nextInt(rows.size()));
    if ((Long) gone.get(0) < 0) {
      return; // Which of its later versions land first would then matter.
    }
    model.rows().remove(gone.get(0));
    if (random.nextBoolean()) {
      rig.table().newRowDelta().addDeletes(rig.equalityDelete(gone)).commit();
      note("equality deletes");
    } else {
      RewriteFiles rewrite =
          rig.table().newRewrite().validateFromSnapshot(rig.table().currentSnapshot().snapshotId());
      for (FileScanTask task : FileRows.plan(rig.table().newScan())) {
        rewrite.deleteFile(task.file());
        task.deletes().forEach(rewrite::deleteFile);
      }
      rig.files(rows).forEach(rewrite::addFile);
      rewrite.commit();
      note("rewrites by another engine");
    }
  }

  private void killOrRollBack() {
    List<Long> earlier =
        SnapshotUtil.currentAncestorIds(rig.table()).stream()
            .filter(bySnapshot::containsKey)
            .toList();
    if (earlier.size() > 1 && random.nextBoolean()) {
      long target = earlier.get(1 + random.nextInt(earlier.size() - 1));
      rig.table().manageSnapshots().rollbackTo(target).commit();
      model = bySnapshot.get(target).copy();
      note("rollbacks");
    } else {
      note("kills");
    }
    launch();
  }

  private void check() {
    Ledger ledger = rig.ledger();
    for (int partition = 0; partition < rig.partitions; partition++) {
      for (long next = ledger.next(new PartitionId("a", partition));
          model.fed()[partition] < next; ) {
        feed(topic.get(partition).get((int) model.fed()[partition]++));
      }
    }
    long snapshot = rig.table().currentSnapshot().snapshotId();
    if (bySnapshot.put(snapshot, model.copy()) == null) {
      List<Record> rows = rig.rows();
      assertThat(rows.size()).as("live rows").isEqualTo(model.rows().size());
      assertThat(rows.stream().filter(row -> !row.equals(model.rows().get(row.get(0)))))
          .as("wrong rows")
          .isEmpty();
      assertThat(rows.stream().map(row -> row.get(0)).distinct().count())
          .as("keys")
          .isEqualTo(rows.size());
    }
  }

  private void feed(Change change) {
    Record row = change.row().copy();
    Record old = model.rows().get(row.get(0));
    Long version = hasOrder ? (Long) row.get(2) : null;
    Predicate<Record> isNewer = other -> version != null && (Long) other.get(2) > version;
    if (change.op() == Op.TRUNCATE) {
      model.rows().values().removeIf(isNewer.negate());
      model.truncatedAt()[0] =
          Math.max(model.truncatedAt()[0], requireNonNullElse(version, Long.MIN_VALUE));
    } else if ((old != null && isNewer.test(old))
        || (version != null && version < model.truncatedAt()[0])) {
      return;
    } else if (change.op() == Op.DELETE) {
      model.rows().remove(row.get(0));
    } else if (change.op() == Op.MARK_IF_PRESENT) {
      model.rows().computeIfPresent(row.get(0), (id, present) -> present.copy("body", row.get(4)));
    } else {
      model
          .rows()
          .put(
              row.get(0),
              change.op() == Op.KEEP_BODY && old != null ? row.copy("body", old.get(4)) : row);
    }
  }

  private void note(String what) {
    HAPPENED.merge(what, 1, Integer::sum);
  }
}
