package dev.gantry.sink.routing;

import static java.util.Objects.requireNonNull;

import dev.gantry.sink.Destination;
import dev.gantry.sink.SourceTopic;
import dev.gantry.sink.UnsafeToContinueException;
import dev.gantry.sink.commit.ClaimCommit;
import dev.gantry.sink.commit.CommitRetries;
import dev.gantry.sink.commit.IcebergLedgerStore;
import dev.gantry.sink.commit.LedgerStore;
import dev.gantry.sink.commit.TableChange;
import dev.gantry.sink.commit.TableClaim;
import dev.gantry.sink.ledger.Floor;
import dev.gantry.sink.ledger.Ledger;
import dev.gantry.sink.ledger.StoredLedger;
import dev.gantry.sink.ledger.TableRegistry;
import dev.gantry.sink.table.MetadataCleanup;
import dev.gantry.sink.table.TableSetup;
import dev.gantry.sink.table.Tables;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Starts a launch of a job with many tables, in three steps. It can be killed between any two
 * commits.
 *
 * <ol>
 *   <li>It takes the floor over, which stops any older launch.
 *   <li>It takes each table over, and moves the table's ledger up to the floor where that vouches
 *       for it.
 *   <li>It lowers the floor to the lowest table, and registers the tables.
 * </ol>
 */
public final class RoutedLaunch {
  /** A table that exists or has an entry of its own, with the topics that it takes. */
  public record Wanted(String entry, Destination destination, List<? extends SourceTopic> topics) {}

  /**
   * An entry that makes tables.
   *
   * @param listed its topics as the job file gives them
   * @param topics those for which it may yet make a table
   * @param hasLostATable whether one of its tables was dropped, and is to be filled again
   */
  public record WantedTemplate(
      String name,
      List<String> listed,
      List<? extends SourceTopic> topics,
      boolean hasLostATable) {}

  /**
   * What the job file asks for.
   *
   * @param earliest for a topic's name, the first offset that each partition still has
   */
  public record Plan(
      List<? extends SourceTopic> topics,
      List<Wanted> tables,
      List<WantedTemplate> templates,
      Set<String> dropped,
      int maxTables,
      Function<String, List<Long>> earliest) {}

  private record Claimed(String uuid, Ledger ledger) {}

  private final Tables floorTables;
  private final Function<Tables, LedgerStore> stores;
  private final LedgerStore floorStore;
  private final String runId;

  public RoutedLaunch(Tables floor, Function<Tables, LedgerStore> stores, String runId) {
    this.floorTables = floor;
    this.stores = stores;
    this.floorStore = stores.apply(floor);
    this.runId = runId;
  }

  /** {@code planner} gets the floor once no older launch can add a table to it. */
  public void start(
      List<? extends SourceTopic> topics, Function<Floor, Plan> planner, EachTable eachTable) {
    TableSetup.createOrCheck(floorTables, floorTables.destination(), topics);
    new IcebergLedgerStore(floorTables).createDeadLetterTable();
    MetadataCleanup.configure(floorTables, floorTables.destination());
    CommitRetries.untilCommitted(() -> takeFloor(topics));
    Floor floor = floorStore.read().floor();
    Plan plan = planner.apply(floor);
    Map<String, Wanted> wanted =
        plan.tables().stream()
            .collect(Collectors.toMap(table -> table.destination().table(), table -> table));
    Map<String, Claimed> claimed =
        eachTable
            .run(wanted.keySet(), name -> takeTable(requireNonNull(wanted.get(name)), floor))
            .orThrow();
    Lowering lowering = new Lowering(plan, ownFloor().floor(), runId);
    claimed.forEach(
        (name, table) ->
            lowering.add(requireNonNull(wanted.get(name)), table.uuid(), table.ledger()));
    CommitRetries.untilCommitted(
        () -> {
          LedgerStore.View view = ownFloor();
          Floor lowered = lowering.appliedTo(view.floor());
          floorStore.commit(view, lowered.ledger(), new TableChange.Register(lowered.registry()));
        });
  }

  private void takeFloor(List<? extends SourceTopic> topics) {
    long applied = floorStore.deadLettersApplied();
    LedgerStore.View view = floorStore.read();
    StoredLedger stored = view.stored();
    Ledger ledger = stored.verifiedLedger();
    for (SourceTopic topic : topics) {
      if (ledger.topics().containsKey(topic.name())) {
        ClaimCommit.requireSameTopic(topic.name(), ledger.topic(topic.name()).id(), topic.id());
      }
    }
    Ledger next = ledger.successor(Math.max(stored.highestVersion(), applied) + 1);
    for (String topic : ledger.topics().keySet()) {
      next = next.withTopic(topic, ledger.topic(topic).withRun(runId));
    }
    // A new floor rewinds too, so that the home has a snapshot for any rollback to go back to.
    floorStore.commit(
        view,
        stored.wasRolledBack() || ledger.version() == 0 ? next.rewindingDeadLetters(runId) : next,
        new TableChange.Register(view.floor().registry().withRun(runId)));
  }

  private Claimed takeTable(Wanted table, Floor floor) {
    String name = table.destination().table();
    TableRegistry.Member member = floor.registry().tables().get(name);
    boolean wasActive = member != null && member.isActive();
    // The floor has passed no message for a topic that the last launch would have given it.
    List<? extends SourceTopic> topics =
        table.topics().stream()
            .map(topic -> wasActive ? MovedStart.atMost(topic, floor.ledger()) : topic)
            .toList();
    try (Tables tables = floorTables.sibling(table.destination());
        LedgerStore store = stores.apply(tables)) {
      Floor vouching = floor;
      // Under the last launch's run id, a topic that the table gains now would look like one that
      // the floor has carried it through.
      if (member != null && member.run().equals(runId) && tables.exists()) {
        Set<String> had = store.read().stored().ledger().topics().keySet();
        List<String> gained =
            topics.stream().map(SourceTopic::name).filter(topic -> !had.contains(topic)).toList();
        vouching = gained.isEmpty() ? floor : change(name, old -> old.pausing(gained));
      }
      LedgerStore raised =
          new RaisedStore(
              store,
              name,
              vouching,
              () -> {
                if (wasActive) {
                  change(name, TableRegistry.Member::inactive);
                }
              });
      TableClaim.make(tables, raised, runId, topics);
      LedgerStore.View view = raised.read();
      return new Claimed(view.uuid(), view.stored().ledger());
    }
  }

  private synchronized Floor change(String table, UnaryOperator<TableRegistry.Member> change) {
    CommitRetries.untilCommitted(
        () -> FloorResolve.changeMember(floorStore, ownFloor(), table, change));
    return ownFloor().floor();
  }

  private LedgerStore.View ownFloor() {
    return ownFloor(floorStore, runId);
  }

  static LedgerStore.View ownFloor(LedgerStore floorStore, String runId) {
    LedgerStore.View view = floorStore.read();
    view.stored().requireNoRollback("start the job again");
    if (!view.registry().run().equals(runId)) {
      throw new UnsafeToContinueException(
          "A newer launch has taken over the job.",
          "run " + runId + " in the floor",
          "run " + view.registry().run(),
          "none if the newer launch is meant to run; otherwise start this job again",
          "another-writer");
    }
    return view;
  }
}
