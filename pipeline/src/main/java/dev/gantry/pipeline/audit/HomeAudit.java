package dev.gantry.pipeline.audit;

import com.google.common.collect.Iterables;
import dev.gantry.pipeline.columns.JobColumns;
import dev.gantry.pipeline.decode.RowDecoder;
import dev.gantry.pipeline.job.JobSpec;
import dev.gantry.pipeline.kafka.Broker;
import dev.gantry.pipeline.kafka.TopicReader;
import dev.gantry.pipeline.message.Message;
import dev.gantry.pipeline.message.Refusal;
import dev.gantry.pipeline.route.JobTables;
import dev.gantry.pipeline.route.Target;
import dev.gantry.pipeline.route.Targets;
import dev.gantry.sink.InvalidJobException;
import dev.gantry.sink.commit.TableState;
import dev.gantry.sink.ledger.Floor;
import dev.gantry.sink.ledger.TableRegistry;
import dev.gantry.sink.table.Homes;
import dev.gantry.sink.table.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Checks what the audits of a job's tables leave out: that each message below the floor has all of
 * its tables, or else is at home, once. Whether those tables hold its rows is for their own audits.
 */
public final class HomeAudit {
  private static final String PLACE = "dead letters";

  private final JobSpec job;
  private final JobTables tables;
  private final Floor floor;
  private final TableState state;
  private final Targets targets;
  private final RowDecoder parser;
  private final Map<Target, Optional<RowDecoder>> decoders = new HashMap<>();
  private final OffsetSet letters = new OffsetSet();
  private final Map<Target, RowDecoder> filters = new HashMap<>();
  private final Findings findings = new Findings();
  private long messages;
  private long atHome;

  private HomeAudit(JobSpec given, Tables floorTables) {
    this.state = TableState.read(floorTables);
    this.tables = new JobTables(given, floorTables);
    this.job = tables.job();
    this.floor = tables.floor();
    this.targets = new Targets(job);
    this.parser = RowDecoder.withoutColumns(job);
  }

  public static AuditReport run(
      JobSpec job, Tables floor, AuditPeriod period, Consumer<String> progress) {
    return new HomeAudit(Broker.withMatchingTopics(job), floor)
        .compare(period, new ProgressMeter(progress));
  }

  /**
   * For one of a job's many tables, the messages that its home has for another reason than that
   * they match nothing.
   */
  static OffsetSet refusedFor(Tables table) {
    OffsetSet refused = new OffsetSet();
    Homes.floorOf(table.destination())
        .map(table::sibling)
        .filter(Tables::exists)
        .ifPresent(
            floor ->
                StoredLetters.forEachIn(
                    TableState.read(floor),
                    (partition, letter) -> {
                      if (!letter.code().equals(Refusal.Code.UNMATCHED.stored())) {
                        refused.add(partition, letter.offset());
                      }
                    }));
    return refused;
  }

  /** Only the offsets that today's entries have routed can be judged. */
  private AuditReport compare(AuditPeriod period, ProgressMeter meter) {
    Map<String, OwnRules> own = new HashMap<>();
    state
        .ledger()
        .topics()
        .forEach((topic, entry) -> own.put(topic, OwnRules.in(entry.rules(), job)));
    own.keySet().retainAll(job.source().topics());
    AuditScope scope;
    try (Broker broker = new Broker(job.source())) {
      scope = new AuditScope(job, state, broker, period, own);
    }
    StoredLetters.forEachIn(
        state,
        (partition, letter) -> {
          if (letters.contains(partition, letter.offset())) {
            findings.add(
                Findings.Kind.EXTRA, PLACE, () -> "a copy of " + partition + ":" + letter.offset());
          }
          letters.add(partition, letter.offset());
        });
    meter.start(
        "Reading the topics",
        scope.ranges().stream().mapToLong(range -> range.until() - range.from()).sum());
    TopicReader.read(
        job.source(),
        scope.ranges().stream()
            .map(range -> new TopicReader.Range(range.partition(), range.from(), range.until()))
            .toList(),
        message -> {
          check(message);
          meter.step();
          return true;
        });
    return new AuditReport(
        state.table().currentSnapshot().snapshotId(),
        state.ledger(),
        scope.ranges(),
        messages,
        0,
        atHome,
        0,
        scope.otherRules(),
        findings);
  }

  private void check(Message message) {
    messages++;
    if (letters.contains(message)) {
      atHome++;
      return;
    }
    Targets.OfMessage byFields = targets.of(message, parser);
    Refusal refusal = byFields.refusal();
    boolean isMatched = false;
    for (Target target :
        Iterables.concat(targets.of(message.partition().topic()).fixed(), byFields.targets())) {
      Optional<RowDecoder> decoder = decoders.computeIfAbsent(target, this::decoderOf);
      boolean takesAll = !target.entry().hasWhere() || target.entry().job().rules().key() != null;
      if (decoder.isPresent()) {
        isMatched |= takesAll || hasRow(decoder.get(), message);
      } else if (isBeforeStart(target, message)) {
        isMatched = true;
      } else if (hasRow(target, message)) {
        refusal = new Refusal(Refusal.Code.NO_TABLE, "the job has no table " + target.table());
      } else {
        isMatched |= takesAll;
      }
    }
    Refusal owed = refusal != null || isMatched ? refusal : targets.whyUnmatched(message, parser);
    if (owed != null) {
      findings.add(
          Findings.Kind.MISSING,
          PLACE,
          () -> message.partition() + ":" + message.offset() + ", where " + owed.describe());
    }
  }

  /** Empty unless the job routes to the table. */
  private Optional<RowDecoder> decoderOf(Target target) {
    TableRegistry.Member member = floor.registry().tables().get(target.table());
    Tables table = tables.tablesOf(target);
    return member != null && member.entry().equals(target.entry().name().text()) && table.exists()
        ? Optional.of(
            RowDecoder.of(tables.jobOf(target, tables.topicsIn(target)), table.main().schema()))
        : Optional.empty();
  }

  private boolean isBeforeStart(Target target, Message message) {
    TableRegistry.Template template =
        floor.registry().templates().get(target.entry().name().text());
    return template != null && message.offset() < template.start(message.partition());
  }

  /** For a table that is not there, and would be made from this message. */
  private boolean hasRow(Target target, Message message) {
    JobSpec own = tables.jobOf(target, List.of(message.partition().topic()));
    try {
      return !parser.changes(message).isEmpty()
          && (!target.entry().hasWhere()
              || hasRow(
                  filters.computeIfAbsent(
                      target,
                      first ->
                          RowDecoder.of(
                              own,
                              JobColumns.ofFirstMessages(own, List.of(message))
                                  .columns()
                                  .orElseThrow())),
                  message));
    } catch (Refusal | InvalidJobException e) {
      return true;
    }
  }

  /** A dead letter counts as a row, since the table takes that message too. */
  private static boolean hasRow(RowDecoder decoder, Message message) {
    try {
      return !decoder.decode(message).rows().isEmpty();
    } catch (Refusal refusal) {
      return true;
    }
  }
}
