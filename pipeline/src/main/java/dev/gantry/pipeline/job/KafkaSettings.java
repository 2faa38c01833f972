package dev.gantry.pipeline.job;

import dev.gantry.sink.host.ClassLoaderCleanup;
import dev.gantry.sink.host.Secrets;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The Kafka client's settings: defaults, then the job's, then those that exactness depends on. */
public final class KafkaSettings {
  record Fixed(String value, String why) {}

  static final Map<String, Fixed> FIXED =
      Map.of(
          ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
          new Fixed(
              "none", "a reset would skip or repeat records, and source.start says where to begin"),
          ConsumerConfig.ISOLATION_LEVEL_CONFIG,
          new Fixed("read_committed", "aborted records would land in the table"),
          ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
          new Fixed("false", "Gantry updates the group at each checkpoint"),
          ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
          new Fixed("false", "a reader must not make a deleted topic again"),
          ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
          new Fixed(ByteArrayDeserializer.class.getName(), "Gantry reads bytes"),
          ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG,
          new Fixed(ByteArrayDeserializer.class.getName(), "Gantry reads bytes"));

  private KafkaSettings() {}

  public static boolean isFixed(String key) {
    return FIXED.containsKey(key);
  }

  /** Secrets are resolved here, so the result must not be stored or sent anywhere. */
  public static Map<String, Object> forConsumer(SourceSpec source) {
    ClassLoaderCleanup.runWhenTheJobEnds();
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "20000");
    settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, String.valueOf(4 << 20));
    // While one partition's records wait for the next poll, the fetch in flight has only its quiet
    // neighbors. The busy partition is not fetched again until that one returns.
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "100");
    settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, "-1");
    source.kafka().forEach((key, value) -> settings.put(key, resolve(key, value)));
    FIXED.forEach((key, fixed) -> settings.put(key, fixed.value()));
    return settings;
  }

  /** The same, for a consumer that must not read or move the group's offsets. */
  public static Map<String, Object> forConsumerWithoutGroup(SourceSpec source) {
    Map<String, Object> settings = forConsumer(source);
    settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
    return settings;
  }

  /** A password between JAAS's quotes stays text, whatever characters it has. */
  private static String resolve(String key, String value) {
    boolean quoted = key.equals(SaslConfigs.SASL_JAAS_CONFIG) && value.contains("\"");
    return Secrets.resolve(key, value, secret -> quoted ? quotable(secret) : secret);
  }

  static String quotable(String text) {
    return text.replace("\\", "\\\\").replace("\"", "\\\"");
  }
}
