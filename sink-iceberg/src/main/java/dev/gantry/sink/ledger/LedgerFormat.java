package dev.gantry.sink.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gantry.sink.UnsafeToContinueException;
import dev.gantry.sink.failure.Causes;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;

/** The stored form of the ledger. Every later release must read what this one writes. */
public final class LedgerFormat {
  /** The key in a snapshot's summary, and the table property. */
  public static final String KEY = "gantry.ledger";

  /** The table property for other engines, as an ISO-8601 instant. */
  public static final String COMPLETE_THROUGH = "gantry.complete-through";

  private static final int FORMAT = 1;

  /** A release that knows only format 1 would append to a keyed table, so it must not open one. */
  private static final int KEYED_FORMAT = 2;

  /** With or without a key. Every snapshot has a copy, so a wide topic's lists are packed. */
  private static final int PACKED_FORMAT = 3;

  /** Up to here a ledger stays easy to read, and open to earlier releases. */
  private static final int MOST_PLAIN_PARTITIONS = 128;

  /**
   * Field names from messages are stored here, and a metastore's database may take only Latin-1.
   */
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  /** The copy in the table property, with the facts about its snapshot that outlive expiry. */
  record Backup(Ledger ledger, long sequenceNumber, long timestampMillis, long totalRecords) {}

  private LedgerFormat() {}

  public static String toSummary(Ledger ledger) {
    return text(write(ledger));
  }

  public static String toProperty(Ledger ledger, Snapshot snapshot) {
    ObjectNode root = write(ledger);
    root.putObject("snapshot")
        .put("sequenceNumber", snapshot.sequenceNumber())
        .put("timestampMs", snapshot.timestampMillis())
        .put("totalRecords", StoredLedger.totalRecords(snapshot));
    return text(root);
  }

  private static String text(ObjectNode root) {
    try {
      return JSON.writeValueAsString(root);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Ledger fromSummary(String json) {
    return parse(json, LedgerFormat::read);
  }

  static Backup fromProperty(String json) {
    return parse(
        json,
        root -> {
          JsonNode snapshot = root.required("snapshot");
          return new Backup(
              read(root),
              number(snapshot, "sequenceNumber"),
              number(snapshot, "timestampMs"),
              number(snapshot, "totalRecords"));
        });
  }

  private static <T> T parse(String json, Function<JsonNode, T> reader) {
    try {
      JsonNode root = JSON.readTree(json);
      long format = number(root, "format");
      if (format != PACKED_FORMAT && format != (root.has("key") ? KEYED_FORMAT : FORMAT)) {
        throw unreadable("format " + root.get("format"));
      }
      return reader.apply(root);
    } catch (JsonProcessingException | IllegalArgumentException | DateTimeException e) {
      throw unreadable(Causes.rootMessage(e));
    }
  }

  private static UnsafeToContinueException unreadable(String found) {
    return new UnsafeToContinueException(
        "The table's ledger cannot be read.",
        "a ledger in format %d or %d, or with a key in format %d"
            .formatted(FORMAT, PACKED_FORMAT, KEYED_FORMAT),
        found,
        "use the release of Gantry that wrote it, or undo the edit to " + KEY,
        "ledger-unreadable");
  }

  private static ObjectNode write(Ledger ledger) {
    ObjectNode root = JSON.createObjectNode();
    KeyEntry key = ledger.key();
    boolean isPacked = ledger.topics().values().stream().anyMatch(LedgerFormat::isWide);
    root.put("format", isPacked ? PACKED_FORMAT : key == null ? FORMAT : KEYED_FORMAT)
        .put("version", ledger.version())
        .put("foreignRows", ledger.foreignRows());
    if (key != null) {
      writeKey(key, root.putObject("key"));
    }
    ObjectNode topics = root.putObject("topics");
    ledger.topics().forEach((name, entry) -> writeTopic(entry, topics.putObject(name)));
    DeadLetterChange change = ledger.deadLetters();
    ObjectNode deadLetters = root.putObject("deadLetters");
    deadLetters.put("version", change.version()).put("lastRemoval", change.lastRemoval());
    change.add().forEach(deadLetters.putArray("add")::add);
    change.remove().forEach(deadLetters.putArray("remove")::add);
    change.rewindTo().ifPresent(version -> deadLetters.put("rewindTo", version));
    return root;
  }

  private static Ledger read(JsonNode root) {
    SortedMap<String, TopicEntry> topics = new TreeMap<>();
    root.required("topics")
        .properties()
        .forEach(topic -> topics.put(topic.getKey(), readTopic(topic.getValue())));
    JsonNode change = root.required("deadLetters");
    return new Ledger(
        number(root, "version"),
        number(root, "foreignRows"),
        topics,
        new DeadLetterChange(
            number(change, "version"),
            change.required("lastRemoval").asText(),
            list(change, "add", JsonNode::asText),
            list(change, "remove", JsonNode::asText),
            change.has("rewindTo")
                ? OptionalLong.of(number(change, "rewindTo"))
                : OptionalLong.empty()),
        root.has("key") ? readKey(root.get("key")) : null);
  }

  private static void writeKey(KeyEntry key, ObjectNode node) {
    key.fieldIds().forEach(node.putArray("fieldIds")::add);
    node.put("orderFieldId", key.orderFieldId())
        .put("partitionsWereAdded", key.partitionsWereAdded());
    if (key.truncatedAt() != KeyEntry.NEVER_TRUNCATED) {
      node.put("truncatedAt", key.truncatedAt());
    }
  }

  private static KeyEntry readKey(JsonNode node) {
    return new KeyEntry(
        list(node, "fieldIds", id -> (int) number(id)),
        (int) number(node, "orderFieldId"),
        node.has("truncatedAt") ? number(node, "truncatedAt") : KeyEntry.NEVER_TRUNCATED,
        node.required("partitionsWereAdded").asBoolean());
  }

  private static void writeTopic(TopicEntry entry, ObjectNode topic) {
    topic.put("id", entry.id()).put("run", entry.run());
    // An array for each fact, not an object for each partition: metastores limit a value's size.
    boolean isPacked = isWide(entry);
    List<PartitionEntry> partitions = entry.partitions();
    topic.set("first", write(partitions.stream().map(PartitionEntry::first).toList(), isPacked));
    topic.set("next", write(partitions.stream().map(PartitionEntry::next).toList(), isPacked));
    topic.set(
        "eventTime", write(partitions.stream().map(PartitionEntry::eventTime).toList(), isPacked));
    if (partitions.stream().anyMatch(partition -> partition.leaderEpochIfAny().isPresent())) {
      topic.set(
          "leaderEpoch",
          write(
              partitions.stream().map(partition -> (long) partition.leaderEpoch()).toList(),
              isPacked));
    }
    Counts counts = entry.counts();
    topic
        .put("rows", counts.rows())
        .put("deadLetters", counts.deadLetters())
        .put("skipped", counts.skipped())
        .put("late", counts.late())
        .put("ahead", counts.ahead())
        .put("replayed", counts.replayed());
    if (counts.upserts() + counts.deletes() > 0) {
      topic.put("upserts", counts.upserts()).put("deletes", counts.deletes());
    }
    if (counts.nulled() > 0) {
      topic.put("nulled", counts.nulled());
    }
    counts
        .ignored()
        .counts()
        .forEach((name, times) -> topic.withObjectProperty("ignored").put(name, times));

    if (entry.completeThrough() != PartitionEntry.NO_EVENT_TIME) {
      topic.put("completeThrough", entry.completeThrough());
    }
    if (!entry.rules().equals(RulesHistory.NONE)) {
      entry
          .rules()
          .versions()
          .forEach(
              version ->
                  topic
                      .withArrayProperty("rules")
                      .addObject()
                      .put("id", version.id())
                      .put("replayed", version.replayed())
                      .set("from", write(version.from(), isPacked)));
    }
    ArrayNode resolutions = topic.putArray("resolutions");
    for (Resolution resolution : entry.resolutions()) {
      resolutions
          .addObject()
          .put("kind", resolution.kind().flag())
          .put("partition", resolution.partition())
          .put("from", resolution.from())
          .put("to", resolution.to())
          .put("at", resolution.at().toString());
    }
  }

  /** Whether a topic has so many partitions that its numbers are packed. */
  public static boolean isWide(int partitionCount) {
    return partitionCount > MOST_PLAIN_PARTITIONS;
  }

  private static boolean isWide(TopicEntry entry) {
    return isWide(entry.partitions().size());
  }

  /** A number for each partition. */
  private static JsonNode write(List<Long> numbers, boolean isPacked) {
    if (isPacked && !numbers.isEmpty()) {
      return JSON.getNodeFactory().textNode(PackedNumbers.pack(numbers));
    }
    ArrayNode array = JSON.createArrayNode();
    numbers.forEach(number -> array.add(number == PartitionEntry.NO_EVENT_TIME ? null : number));
    return array;
  }

  private static List<Long> numbers(JsonNode parent, String name) {
    JsonNode node = parent.required(name);
    return node.isTextual()
        ? PackedNumbers.unpack(node.asText())
        : list(
            parent,
            name,
            element ->
                name.equals("eventTime") && element.isNull()
                    ? PartitionEntry.NO_EVENT_TIME
                    : number(element));
  }

  private static RulesHistory.Version readRules(JsonNode rules) {
    return new RulesHistory.Version(
        rules.required("id").asText(), numbers(rules, "from"), number(rules, "replayed"));
  }

  private static TopicEntry readTopic(JsonNode topic) {
    List<PartitionEntry> partitions = readPartitions(topic);
    Map<String, Long> ignored = new LinkedHashMap<>();
    topic
        .path("ignored")
        .properties()
        .forEach(field -> ignored.put(field.getKey(), number(field.getValue())));
    return new TopicEntry(
        topic.required("id").asText(),
        topic.required("run").asText(),
        partitions,
        new Counts(
            number(topic, "rows"),
            number(topic, "deadLetters"),
            number(topic, "skipped"),
            number(topic, "late"),
            number(topic, "ahead"),
            number(topic, "replayed"),
            topic.has("nulled") ? number(topic, "nulled") : 0,
            new IgnoredFields(ignored),
            topic.has("upserts") ? number(topic, "upserts") : 0,
            topic.has("deletes") ? number(topic, "deletes") : 0),
        list(topic, "resolutions", LedgerFormat::readResolution),
        topic.has("completeThrough")
            ? number(topic, "completeThrough")
            : PartitionEntry.NO_EVENT_TIME,
        topic.has("rules")
            ? new RulesHistory(list(topic, "rules", LedgerFormat::readRules))
            : RulesHistory.NONE);
  }

  private static List<PartitionEntry> readPartitions(JsonNode topic) {
    List<Long> first = numbers(topic, "first");
    List<Long> next = numbers(topic, "next");
    List<Long> times = numbers(topic, "eventTime");
    List<Long> epochs =
        topic.has("leaderEpoch")
            ? numbers(topic, "leaderEpoch")
            : Collections.nCopies(next.size(), (long) PartitionEntry.NO_LEADER_EPOCH);
    if (Stream.of(first, times, epochs).anyMatch(list -> list.size() != next.size())) {
      throw new IllegalArgumentException("lists for different numbers of partitions");
    }
    return IntStream.range(0, next.size())
        .mapToObj(
            i ->
                new PartitionEntry(
                    first.get(i), next.get(i), times.get(i), epochs.get(i).intValue()))
        .toList();
  }

  private static Resolution readResolution(JsonNode node) {
    return new Resolution(
        Resolution.Kind.ofFlag(node.required("kind").asText()),
        (int) number(node, "partition"),
        number(node, "from"),
        number(node, "to"),
        Instant.parse(node.required("at").asText()));
  }

  private static <T> List<T> list(JsonNode parent, String name, Function<JsonNode, T> element) {
    return StreamSupport.stream(parent.required(name).spliterator(), false).map(element).toList();
  }

  private static long number(JsonNode parent, String name) {
    return number(parent.required(name));
  }

  private static long number(JsonNode node) {
    if (!node.isIntegralNumber()) {
      throw new IllegalArgumentException(node + " where a whole number belongs");
    }
    return node.longValue();
  }
}
