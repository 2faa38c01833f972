package dev.gantry.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.pipeline.Job;
import dev.gantry.pipeline.decode.RowDecoder;
import dev.gantry.pipeline.job.JobFile;
import dev.gantry.pipeline.job.JobSpec;
import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.OtherTool;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import dev.gantry.tests.support.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.Rule;
import org.junit.Test;

/**
 * Holds the commands to the lists in src/test/resources/released. Add a line there for whatever you
 * add to Gantry, and never remove one: users' scripts and job files depend on each.
 */
public class ReleasedInterfaceIT {
  private static final Path RELEASED =
      Checkout.file("sandbox/end-to-end/src/test/resources/released");
  private static final Pattern COMMAND_IN_HELP = Pattern.compile("(?m)^  ([a-z][a-z-]+)  ");
  private static final Pattern FLAGS_IN_HELP =
      Pattern.compile("(?m)^ {2,6}(-[\\w.-]+(?:, -[\\w.-]+)*)");

  /** bin/gantry starts these from other modules, so their help is asked of it. */
  private static final Set<String> OTHER_PROGRAMS =
      Set.of("import-sql", "demo", "sandbox", "generate");

  /** Their keys are the user's own names. */
  private static final Set<String> MAPS = Set.of("ignoredFields", "rowsByTablePartition");

  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void commandsAndTheirFlags() throws Exception {
    Set<String> flags = new TreeSet<>();
    String overview = scenario.start(List.of("bin/gantry", "--help")).exits(0).out();
    for (String command :
        COMMAND_IN_HELP.matcher(overview).results().map(match -> match.group(1)).toList()) {
      addFlags(
          command,
          OTHER_PROGRAMS.contains(command)
              ? scenario.start(List.of("bin/gantry", command, "--help"))
              : scenario.gantry(List.of(command, "--help")),
          flags);
    }
    for (String main :
        List.of("dev.gantry.pipeline.cli.FlinkMain", "dev.gantry.pipeline.cli.RunCommand")) {
      addFlags(main, Tools.java(scenario, Checkout.classPath("pipeline"), main, "--help"), flags);
    }

    assertThat(flags).containsExactlyInAnyOrderElementsOf(released("flags.txt"));
  }

  @Test
  public void jobFileKeys() throws IOException {
    String[] files = Files.readString(RELEASED.resolve("job-files.yaml")).split("\n---\n");

    assertThat(files)
        .hasSizeGreaterThan(1)
        .allSatisfy(
            text -> {
              JobSpec whole = JobFile.parse("job.yaml", text.getBytes(UTF_8), Map.of());
              JobSpec job =
                  whole.routing() == null ? whole : whole.routing().entries().get(0).job();
              Schema columns = job.destination().columns().orElseThrow();
              // For key: $key, which goes by the table's identifier.
              NestedField serial = columns.findField("serial");
              RowDecoder.of(
                  job,
                  serial == null
                      ? columns
                      : new Schema(columns.columns(), Set.of(serial.fieldId())));
            });
  }

  /**
   * The table has a gap, an ignored field, dead letters and a missing row, so that no list is
   * empty.
   */
  @Test
  public void jsonKeysAndTheirTypes() throws Exception {
    Topic topic = scenario.topic.create(1);
    topic.send(0, Topic.pass());
    Job.read(scenario.jobFile).launch();
    topic.deleteBefore(0, 1);
    scenario.gantry("resolve", "--skip-to", topic.name + ":0:1").exits(0);
    topic.send(0, Topic.pass(), Topic.pass().replace("{", "{\"extra\":1,"));
    topic.sendWithWordForDirection(1);
    scenario.catchUp();
    Set<String> keys = new TreeSet<>();

    String file = Files.writeString(scenario.newFile().toPath(), Topic.pass()).toString();
    for (String line :
        List.of(
            "status",
            "scan --count",
            "dead-letters",
            "replay",
            "discard --all",
            "maintain",
            "send " + file)) {
      String[] words = (line + " --json").split(" ");
      addKeys(
          words[0] + " ",
          scenario.gantry(words[0], Arrays.copyOfRange(words, 1, words.length)).exits(0).json(),
          keys);
    }
    OtherTool.overwrite(scenario.table(), OtherTool.rows(scenario.table()).subList(0, 1));
    addKeys("audit ", scenario.audit(1), keys);
    scenario.edit("siteNo: string", "siteNo: {type: string, from: topic}");
    addKeys("audit ", scenario.audit(1), keys);

    assertThat(keys).containsExactlyInAnyOrderElementsOf(released("json-keys.txt"));
  }

  private static void addFlags(String command, Child help, Set<String> flags) throws Exception {
    // What follows the list is about Beam's options.
    FLAGS_IN_HELP
        .matcher(help.exits(0).out().split("Beam options follow")[0])
        .results()
        .flatMap(match -> Stream.of(match.group(1).split(", ")))
        .forEach(flag -> flags.add(command + " " + flag));
  }

  private static void addKeys(String path, JsonNode value, Set<String> keys) {
    if (value.isArray()) {
      value.forEach(item -> addKeys(path + "[]", item, keys));
    } else if (value.isObject() && MAPS.stream().noneMatch(path::endsWith)) {
      value
          .properties()
          .forEach(member -> addKeys(path + "." + member.getKey(), member.getValue(), keys));
    } else {
      keys.add(path + " " + value.getNodeType().name().toLowerCase(Locale.ROOT));
    }
  }

  private static List<String> released(String list) throws IOException {
    return Files.readAllLines(RELEASED.resolve(list));
  }
}
