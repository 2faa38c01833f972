package dev.gantry.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic of one test, and a plain Kafka client's view of it. */
public final class Topic implements AutoCloseable {
  private static final AtomicLong NEXT_NUMBER = new AtomicLong();
  private static final Instant FIRST_PASS = Instant.parse("2021-03-22T00:00:00Z");

  private static final Map<String, Object> ONE_REQUEST_FOR_A_SEND = Map.of("linger.ms", 5);

  public final String name;
  public final Admin admin;
  private final String broker;
  private KafkaProducer<byte[], byte[]> producer;
  private final AtomicBoolean trickling = new AtomicBoolean();
  private CompletableFuture<?> trickle = CompletableFuture.completedFuture(null);
  private volatile int partitions;

  Topic(String broker, String name) {
    this.broker = broker;
    this.name = name;
    this.admin = Admin.create(Map.of("bootstrap.servers", broker));
    this.producer = producer(ONE_REQUEST_FOR_A_SEND);
  }

  /** A road-camera record that differs from every other. */
  public static String pass() {
    long number = NEXT_NUMBER.incrementAndGet();
    return pass(number, FIRST_PASS.toEpochMilli() + number, "2021032" + (2 + number % 2));
  }

  public static String pass(long number, long epochMillis, String date) {
    return """
        {"carPlate":"晋B%05d","plateColor":1,"siteNo":"G009233001000910020","snapshotTime":"2021-03-22 17:09:36",\
        "snapshotTimestamp":%d,"snapshotDate":"%s","direction":1,"topic":"mock","extractTime":"2021-03-22 17:09:36"}"""
        .formatted(number, epochMillis, date);
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> settings = new HashMap<>(more);
    settings.put("bootstrap.servers", broker);
    settings.put("max.in.flight.requests.per.connection", 1);
    settings.put("metadata.max.age.ms", 500);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  public Topic create(int count) throws Exception {
    return create(count, Map.of());
  }

  public Topic create(int count, Map<String, String> settings) throws Exception {
    admin.createTopics(List.of(new NewTopic(name, count, (short) 1).configs(settings))).all().get();
    awaitPartitions(count);
    return this;
  }

  public void addPartitions(int total) throws Exception {
    admin.createPartitions(Map.of(name, NewPartitions.increaseTo(total))).all().get();
    awaitPartitions(total);
    Wait.until("the producer sees them", () -> producer.partitionsFor(name).size() == total);
  }

  public void delete() throws Exception {
    producer.close(); // It would keep the old topic's sequence numbers.
    producer = producer(ONE_REQUEST_FOR_A_SEND);
    admin.deleteTopics(List.of(name)).all().get();
    Wait.until("the topic is gone", () -> !admin.listTopics().names().get().contains(name));
  }

  /** Ends compaction, so that the job and the test find the same records. */
  public void keepEverything() throws Exception {
    var change =
        new AlterConfigOp(
            new ConfigEntry("min.compaction.lag.ms", "86400000"), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, name), List.of(change)))
        .all()
        .get();
  }

  /** What retention does. */
  public void deleteBefore(int partition, long offset) throws Exception {
    admin
        .deleteRecords(
            Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }

  /** Sends to each partition in turn. Every tenth message is cut off, and so a dead letter. */
  public void send(int count) throws Exception {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      records.add(record(i % partitions, i % 10 == 9 ? pass().substring(0, 40) : pass()));
    }
    send(records);
  }

  public void send(int partition, String... messages) throws Exception {
    send(Stream.of(messages).map(message -> record(partition, message)).toList());
  }

  public void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
    for (var receipt : records.stream().map(producer::send).toList()) {
      receipt.get();
    }
  }

  public ProducerRecord<byte[], byte[]> record(int partition, String message) {
    return new ProducerRecord<>(name, partition, null, message.getBytes(UTF_8));
  }

  /** Records whose direction is a word: dead letters, until the job takes it from another field. */
  public void sendWithWordForDirection(int count) throws Exception {
    send(
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    record(
                        i % partitions,
                        pass().replace("\"direction\":1", "\"direction\":\"north\"")))
            .toList());
  }

  /** Keeps sending in the background, about 200 messages a second. */
  public void startTrickle() {
    trickling.set(true);
    trickle =
        CompletableFuture.runAsync(
            () ->
                await()
                    .forever()
                    .pollInterval(Duration.ofMillis(200))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(
                        () -> {
                          send(40);
                          return !trickling.get();
                        }),
            task -> new Thread(task).start());
  }

  public void stopTrickle() {
    trickling.set(false);
    trickle.join();
  }

  /** The sum of the partitions' end offsets. */
  public long end() {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      return consumer.endOffsets(partitionsOf(consumer)).values().stream()
          .mapToLong(Long::longValue)
          .sum();
    }
  }

  /** Every committed record that the topic has. */
  public void read(Consumer<ConsumerRecord<byte[], byte[]>> each) {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitionsOf(consumer));
      consumer.assign(ends.keySet());
      consumer.seekToBeginning(ends.keySet());
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(each);
      }
    }
  }

  @Override
  public void close() {
    trickling.set(false);
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }

  private void awaitPartitions(int count) {
    Wait.until(
        "the broker serves the partitions",
        () -> {
          try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
            return consumer.endOffsets(partitionsOf(consumer)).size() == count;
          }
        });
    partitions = count;
  }

  private List<TopicPartition> partitionsOf(KafkaConsumer<byte[], byte[]> consumer) {
    return consumer.partitionsFor(name).stream()
        .map(info -> new TopicPartition(name, info.partition()))
        .toList();
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers",
            broker,
            "isolation.level",
            "read_committed",
            "allow.auto.create.topics",
            false,
            "max.poll.records",
            10_000),
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer());
  }
}
