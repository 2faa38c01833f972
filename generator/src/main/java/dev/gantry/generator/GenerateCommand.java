package dev.gantry.generator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** {@code gantry generate}, and the main class of {@code stream-mock.jar}. */
@Command(
    name = "generate",
    description = "Sends mock records to a Kafka topic.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer =
        "%nBeam options follow as --name=value. The runner is DirectRunner, or give --runner=FlinkRunner.")
public final class GenerateCommand implements Callable<Integer> {
  private static final int USAGE = 2;
  private static final int FAILED = 3;
  private static final PrintWriter ERR =
      new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8);

  @Option(
      names = {"-t", "--topic"},
      required = true,
      paramLabel = "TOPIC",
      description = "The topic to send to (required).")
  private String topic;

  @Option(
      names = {"-b", "--bootstrap.servers"},
      paramLabel = "LIST",
      defaultValue = "127.0.0.1:9092",
      description = "Brokers, separated by commas (default: ${DEFAULT-VALUE}).")
  private String brokers;

  @Option(
      names = {"-e", "--entity"},
      paramLabel = "KIND",
      defaultValue = "default",
      converter = Flags.EntityName.class,
      description = "merge, speed, radar or default.")
  private Entity entity;

  @Option(
      names = {"-r", "--recordSize"},
      paramLabel = "N",
      defaultValue = "1",
      converter = Flags.RecordCount.class,
      description = "How many records (default: 1).")
  private long records;

  @Option(
      names = {"-s", "--sleepSecond"},
      paramLabel = "SECONDS",
      defaultValue = "0",
      converter = Flags.Seconds.class,
      description = "The pause between records, such as 0.2 (default: 0, flat out).")
  private Duration pause;

  @Option(
      names = {"-l", "--logPrint"},
      arity = "0..1",
      paramLabel = "true|false",
      description = "Prints each record.")
  private boolean print;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Gives the same data each time; with --from, the same times too.")
  private long seed = new SplittableRandom().nextLong();

  @Option(
      names = "--from",
      paramLabel = "TIME",
      converter = Flags.Time.class,
      description = "Sends history from this time, in Asia/Shanghai unless it has an offset.")
  private @Nullable Instant from;

  @Option(
      names = "--step",
      paramLabel = "SECONDS",
      converter = Flags.Seconds.class,
      description = "Event time between records, with --from (default: 1).")
  private @Nullable Duration step;

  @Option(
      names = "--late",
      paramLabel = "SHARE",
      converter = Flags.Share.class,
      description = "The share that is 1 to 10 minutes late, as 0.01 or 1%%.")
  private double late;

  @Option(
      names = "--malformed",
      paramLabel = "SHARE",
      converter = Flags.Share.class,
      description = "The share that cannot be decoded.")
  private double malformed;

  @Option(
      names = "--repeated",
      paramLabel = "SHARE",
      converter = Flags.Share.class,
      description = "The share that repeats an earlier record exactly.")
  private double repeated;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      defaultValue = "json",
      converter = Flags.FormatName.class,
      description = "json, avro or protobuf (default: json).")
  private Format format;

  @Option(
      names = "--registry",
      paramLabel = "URL",
      converter = Flags.RegistryUrl.class,
      description =
          "Registers the Avro or Protobuf schema as TOPIC-value, and puts its id in each message.")
  private @Nullable SchemaRegistry registry;

  @Option(
      names = "--print-schema",
      help = true, // So that it needs no topic.
      description = "Prints the entity's .avsc or .proto text, and sends nothing.")
  private boolean printSchema;

  @Option(
      names = "--kafka",
      paramLabel = "KEY=VALUE",
      description = "A setting for the Kafka producer.")
  private Map<String, String> kafka = new HashMap<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  @Unmatched private List<String> beamOptions = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(execute(arguments));
  }

  static int execute(String[] arguments) {
    return new CommandLine(new GenerateCommand())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (mistake, given) -> report(mistake.getMessage() + "\nSee --help.", USAGE))
        .setExecutionExceptionHandler(
            (failure, command, parsed) ->
                report(
                    String.valueOf(failure.getMessage()),
                    failure instanceof IllegalArgumentException ? USAGE : FAILED))
        .execute(arguments);
  }

  private static int report(String message, int exitCode) {
    ERR.println(message);
    return exitCode;
  }

  Plan plan() {
    if (step != null && from == null) {
      throw new IllegalArgumentException("--step needs --from, the time of the first record.");
    }
    return new Plan(
        entity,
        records,
        pause,
        seed,
        from,
        requireNonNullElse(step, Duration.ofSeconds(1)),
        new Plan.Shares(late, malformed, repeated));
  }

  @Override
  public Integer call() throws InterruptedException {
    Plan plan = plan();
    PipelineOptions options = beamOptions();
    if (format == Format.JSON && (printSchema || registry != null)) {
      throw new IllegalArgumentException(
          (printSchema ? "--print-schema" : "--registry")
              + " needs --format avro or --format protobuf.");
    }
    if (printSchema) {
      System.out.print(schemaText());
    } else {
      send(plan, options);
    }
    return 0;
  }

  private String schemaText() {
    return format.binaryWriter(entity).schemaText();
  }

  private void send(Plan plan, PipelineOptions options) throws InterruptedException {
    Target target = new Target(brokers, topic, kafka);
    int partitions = target.partitionCount();
    Encoding encoding =
        new Encoding(
            format,
            registry == null ? null : registry.register(topic + "-value", format, schemaText()));
    Instant started = Instant.now();
    Thread onSignal = new Thread(() -> summarize(SendFn.acknowledgedInThisJvm(), started));
    Runtime.getRuntime().addShutdownHook(onSignal);
    Tally sent;
    try (ProgressDisplay unused = new ProgressDisplay(records, !print, ERR)) {
      sent = GeneratePipeline.run(plan, encoding, target, partitions, print, options);
    } catch (RuntimeException e) {
      throw target.failure(e);
    } finally {
      Runtime.getRuntime().removeShutdownHook(onSignal);
    }
    summarize(sent, started);
  }

  private PipelineOptions beamOptions() {
    try {
      PipelineOptions options =
          PipelineOptionsFactory.fromArgs(beamOptions.toArray(String[]::new)).create();
      options.as(DirectOptions.class).setEnforceImmutability(false);
      return options;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot use "
              + String.join(" ", beamOptions)
              + ", as a flag or as a Beam option. See --help.",
          e);
    }
  }

  private void summarize(Tally sent, Instant started) {
    // With --logPrint, standard output holds records and nothing else.
    PrintStream out = print ? System.err : System.out;
    out.printf(
        Locale.ROOT,
        "Sent %s to %s in %.1f s.%n",
        sent.describe(),
        topic,
        Duration.between(started, Instant.now()).toMillis() / 1000.0);
  }
}
