package dev.gantry.benchmark;

import dev.gantry.pipeline.decode.RowDecoder;
import dev.gantry.pipeline.job.JobFile;
import dev.gantry.pipeline.job.JobSpec;
import dev.gantry.pipeline.job.KafkaSettings;
import dev.gantry.pipeline.kafka.Fetch;
import dev.gantry.sink.files.FileNames;
import dev.gantry.sink.files.PartitionedFiles;
import dev.gantry.sink.ledger.PartitionEntry;
import dev.gantry.sink.rows.RowBatch;
import dev.gantry.sink.table.Tables;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * One reader's whole work, with no Flink and no commits: it fetches, decodes and writes a topic
 * again and again. It prints its thread's CPU time for a record once the JIT compiler has settled.
 */
public final class WarmLoad {
  private static final Duration WARM_UP = Duration.ofSeconds(5);
  private static final Duration MEASURED = Duration.ofSeconds(4);

  private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
  private final Table table;
  private final RowDecoder decoder;
  private final long count;

  private WarmLoad(JobSpec job, Table table, long count) {
    String topic = job.source().topics().get(0);
    this.consumer =
        new KafkaConsumer<>(
            KafkaSettings.forConsumerWithoutGroup(job.source()),
            new ByteBufferDeserializer(),
            new ByteBufferDeserializer());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList());
    this.table = table;
    this.decoder = RowDecoder.of(job, table.schema());
    this.count = count;
  }

  /** Arguments: the job file, and the number of records in its topic. It prints microseconds. */
  public static void main(String[] arguments) {
    JobSpec job = JobFile.read(Path.of(arguments[0]));
    try (Tables tables = Tables.connect(job.destination())) {
      WarmLoad load = new WarmLoad(job, tables.main(), Long.parseLong(arguments[1]));
      load.passesFor(WARM_UP);
      // Whatever else the machine does can only add time, so the quickest pass is the truest.
      System.out.println(Collections.min(load.passesFor(MEASURED)));
      load.consumer.close();
    }
  }

  private List<Double> passesFor(Duration time) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    List<Double> micros = new ArrayList<>();
    for (Instant end = Instant.now().plus(time); Instant.now().isBefore(end); ) {
      long before = threads.getCurrentThreadCpuTime();
      List<DataFile> files = loadTopic();
      micros.add((double) (threads.getCurrentThreadCpuTime() - before) / 1000 / (double) count);
      long written = files.stream().mapToLong(DataFile::recordCount).sum();
      if (written != count) {
        throw new IllegalStateException(count + " records gave " + written + " rows");
      }
      files.forEach(file -> table.io().deleteFile(file.location()));
    }
    return micros;
  }

  private List<DataFile> loadTopic() {
    consumer.seekToBeginning(consumer.assignment());
    PartitionedFiles files = new PartitionedFiles(table, table.schema(), FileNames.INGESTED);
    for (long read = 0; read < count; ) {
      ConsumerRecords<ByteBuffer, ByteBuffer> polled = consumer.poll(Duration.ofSeconds(1));
      for (TopicPartition partition : polled.partitions()) {
        RowBatch.of(
                decoder.decode(fetchOf(partition, polled.records(partition)), Instant.now()).rows())
            .writeTo(files);
      }
      read += polled.count();
    }
    return files.finish();
  }

  private static Fetch fetchOf(
      TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
    long to = records.get(records.size() - 1).offset() + 1;
    return Fetch.unpack(
        partition.topic(),
        Fetch.pack(
            partition.partition(),
            records.get(0).offset(),
            to,
            to,
            PartitionEntry.NO_EVENT_TIME,
            PartitionEntry.NO_LEADER_EPOCH,
            records));
  }
}
