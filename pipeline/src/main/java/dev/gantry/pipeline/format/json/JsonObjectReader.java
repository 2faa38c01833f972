package dev.gantry.pipeline.format.json;

import static java.util.Objects.requireNonNull;

import dev.gantry.pipeline.message.Value;
import dev.gantry.sink.rows.ByteDictionary;
import dev.gantry.sink.rows.ColumnBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON object into a struct's columns. It remembers which key followed which, and first
 * tries the same order on the next object.
 */
final class JsonObjectReader {
  private static final int MAX_UNKNOWN_KEYS = 1000;
  private static final int SLOT_BITS = 8;

  /** Where a value goes. Spellings of one field's name share it. */
  private static final class Target {
    private final @Nullable JsonMemberReader field;
    private final String path;
    private long lastObject;

    Target(@Nullable JsonMemberReader field, String path) {
      this.field = field;
      this.path = path;
    }
  }

  /** One spelling of a key. */
  private static final class Key {
    private final BytePattern written;
    private final Target target;
    private Key next = this;

    Key(String name, Target target) {
      this.written = new BytePattern(new Value.Text(name).toJson() + ":");
      this.target = target;
    }
  }

  private final List<String> names;
  private final Target[] fields;
  private final String prefix;
  private final @Nullable IgnoredKeys ignored;
  private final boolean needsExactCase;
  private final ByteDictionary spellings = new ByteDictionary();
  private final List<Key> keys = new ArrayList<>();

  /** A placeholder, whose {@code next} is the key that came first in the last object. */
  private final Key start;

  /** For keys in no steady order: the last key whose first letters had this hash. */
  private final Key[] byFirstLetters = new Key[1 << SLOT_BITS];

  private long objects;

  /**
   * Each field is filled from the key with the name at the same index.
   *
   * @param ignored null if the other keys are not counted
   */
  JsonObjectReader(
      List<String> names,
      List<? extends JsonMemberReader> readers,
      String prefix,
      @Nullable IgnoredKeys ignored,
      boolean needsExactCase) {
    this.needsExactCase = needsExactCase;
    this.names = names;
    this.fields = readers.stream().map(reader -> new Target(reader, "")).toArray(Target[]::new);
    this.prefix = prefix;
    this.ignored = ignored;
    this.start = new Key(names.get(0), fields[0]);
    start.next = new Key(names.get(0), fields[0]);
    Arrays.fill(byFirstLetters, start.next);
  }

  /** Gives the number of fields that had a key. */
  int read(JsonCursor json, ColumnBatch rows, int repetition) throws FallBackToJackson {
    long object = ++objects;
    int found = 0;
    Key key = start;
    json.expect('{');
    for (boolean more = !json.take('}'); more; more = json.hasMore('}')) {
      if (!json.take(key.next.written)) {
        key.next = lookUp(json);
      }
      key = key.next;
      Target target = key.target;
      FallBackToJackson.unless(target.lastObject != object);
      target.lastObject = object;
      if (target.field != null) {
        target.field.read(json, rows, repetition);
        found++;
      } else if (ignored == null) {
        json.skipValue(0);
      } else {
        FallBackToJackson.unless(!ignored.onlyIfNull() || json.peek() == 'n');
        json.skipValue(0);
        ignored.paths().add(target.path);
      }
    }
    for (int i = 0; found < fields.length && i < fields.length; i++) {
      if (fields[i].lastObject != object) {
        requireNonNull(fields[i].field).addNull(rows, repetition);
      }
    }
    return found;
  }

  private Key lookUp(JsonCursor json) throws FallBackToJackson {
    int slot = (json.firstLetters() * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
    Key likely = byFirstLetters[slot];
    if (!json.take(likely.written)) {
      byFirstLetters[slot] = lookUpWhole(json);
    }
    return byFirstLetters[slot];
  }

  private Key lookUpWhole(JsonCursor json) throws FallBackToJackson {
    json.string();
    json.endKey();
    int id = spellings.find(json.text, json.textStart, json.textEnd);
    return id >= 0 ? keys.get(id) : learn(json);
  }

  private Key learn(JsonCursor json) throws FallBackToJackson {
    String name = json.textAsString();
    List<String> matches =
        names.contains(name)
            ? List.of(name)
            : names.stream().filter(name::equalsIgnoreCase).toList();
    FallBackToJackson.unless(
        matches.size() < 2
            && (!needsExactCase || matches.isEmpty() || names.contains(name))
            && (names.contains(name) || keys.size() < names.size() + MAX_UNKNOWN_KEYS));
    Key key =
        new Key(
            name,
            matches.isEmpty()
                ? new Target(null, prefix + name)
                : fields[names.indexOf(matches.get(0))]);
    spellings.add(json.text, json.textStart, json.textEnd);
    keys.add(key);
    // The first message with an unknown key takes the general path, which checks whether the table
    // has gained that column.
    FallBackToJackson.unless(!matches.isEmpty() || ignored == null);
    return key;
  }
}
