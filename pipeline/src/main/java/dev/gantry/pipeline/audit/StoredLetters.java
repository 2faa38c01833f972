package dev.gantry.pipeline.audit;

import static java.util.Objects.requireNonNull;

import dev.gantry.pipeline.message.Message;
import dev.gantry.sink.DeadLetter;
import dev.gantry.sink.commit.TableState;
import dev.gantry.sink.deadletter.DeadLetterRows;
import dev.gantry.sink.ledger.PartitionId;
import dev.gantry.sink.ledger.TopicEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The dead letters, open or discarded, of the partitions that an audit checks. */
final class StoredLetters {
  private final TableState state;
  private final Map<PartitionId, CheckedRange> ranges = new HashMap<>();
  private final OffsetSet offsets = new OffsetSet();
  private Tally.Sum sum = Tally.Sum.ZERO;

  StoredLetters(TableState state, AuditScope scope) {
    this.state = state;
    scope.ranges().forEach(range -> ranges.put(range.partition(), range));
    forEach(
        letter -> {
          offsets.add(letter);
          if (isChecked(letter) || isPastTheLedger(letter)) {
            sum = sum.plus(Digest.ofDeadLetter(letter));
          }
        });
  }

  OffsetSet offsets() {
    return offsets;
  }

  /** Of those that the topic must explain. */
  Tally.Sum sum() {
    return sum;
  }

  boolean isChecked(Message letter) {
    CheckedRange range = requireNonNull(ranges.get(letter.partition()));
    return letter.offset() >= range.from() && letter.offset() < range.until();
  }

  /** Such a letter is an error, because the job would store that message a second time. */
  boolean isPastTheLedger(Message letter) {
    return letter.offset() >= requireNonNull(ranges.get(letter.partition())).next();
  }

  void forEach(Consumer<Message> each) {
    forEachIn(
        state,
        (partition, letter) -> {
          if (ranges.containsKey(partition)) {
            each.accept(Message.of(partition, letter));
          }
        });
  }

  /** Leaves out the letters of an earlier topic of the same name. */
  static void forEachIn(TableState state, BiConsumer<PartitionId, DeadLetter> each) {
    state
        .deadLetters()
        .forEach(
            row -> {
              DeadLetterRows.Key key = DeadLetterRows.key(row);
              TopicEntry topic = state.ledger().topics().get(key.partition().topic());
              if (topic != null && topic.isSourceOf(key.topicId())) {
                each.accept(key.partition(), DeadLetterRows.fromRow(row));
              }
            });
  }
}
