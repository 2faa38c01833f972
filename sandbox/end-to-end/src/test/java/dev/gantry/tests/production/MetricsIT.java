package dev.gantry.tests.production;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Faults;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.FlinkRest;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import dev.gantry.tests.support.Topic;
import dev.gantry.tests.support.Wait;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;

/** The metrics and the alert rules, through Flink's reporter and a real Prometheus. */
public class MetricsIT {
  private static final Path RULES = Checkout.file("runbooks/alerts.yaml");

  @Rule public final Scenario scenario = new Scenario();

  private FlinkRest prometheus;

  @Test
  public void everyMetricIsScrapedAndAlertsFollowTheJob() throws Exception {
    int master = Ports.free();
    int worker = Ports.free();
    Faults faults = scenario.faults();
    FlinkCluster cluster =
        new FlinkCluster(
                scenario,
                "metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory",
                "metrics.reporter.prom.port: " + master + "," + worker)
            .startSession(1);
    Child server = startPrometheus(master, worker);
    // An idle partition would clear the watermark's alert while the test waits for another.
    scenario.add("event-time", "idle-after: 1h");
    scenario.edit("interval: 500ms", "interval: 2s");
    scenario.topic.create(1).send(100);
    Child client = scenario.launch("run", cluster.flagsWithNoUpload("--parallelism=2"));
    scenario.awaitCaughtUp(client);
    awaitValue("missing_siteNo", 0);
    awaitValue("rowsCommitted", 90);

    scenario.topic.send(
        0,
        Stream.generate(() -> Topic.pass().replace("siteNo", "site"))
            .limit(2000)
            .toArray(String[]::new));
    scenario.topic.send(0, Topic.pass(1, 0, "19700101"), "not JSON");
    Map.ofEntries(
            entry("recordsIn", 2102),
            entry("rowsIn", 2091),
            entry("rowsCommitted", 2091),
            entry("deadLetters", 11),
            entry("lateRows", 1),
            entry("missing_siteNo", 2000),
            entry("missing_carPlate", 0),
            entry("lag", 0),
            entry("waitingBatches", 0))
        .forEach(this::awaitValue);
    assertThat(value("watermarkDelaySeconds")).isGreaterThan(Duration.ofDays(365).toSeconds());
    assertThat(value("commitMillis")).isPositive();

    faults.setCommitsFailing(true);
    scenario.topic.send(0, Topic.pass(), Topic.pass());
    awaitValue("lag", 2);
    assertThat(value("waitingBatches")).isPositive();
    Wait.until("the last commit ages", () -> value("secondsSinceCommit") > 60);
    for (String alert :
        List.of(
            "GantryNotCommitting",
            "GantryDeadLetters",
            "GantryColumnMissing",
            "GantryWatermarkBehind")) {
      server.runsUntil(
          alert + " is raised", () -> !query("ALERTS{alertname='" + alert + "'}").isEmpty());
    }
    assertRulesNameOnlyRealMetrics();
    assertEveryDashboardQueryHasData();

    faults.setCommitsFailing(false);
    scenario.awaitCaughtUp(client);
    Wait.until(
        "the alert clears", () -> query("ALERTS{alertname='GantryNotCommitting'}").isEmpty());
    client.kill();
    scenario.topic.addPartitions(2);
    scenario.topic.send(1, Topic.pass());
    // No client watches the job now.
    Wait.until(
        "the new partition is read", () -> scenario.committedOffsets() == scenario.topic.end());
    awaitValue("unreadPartitions", 0);
    scenario.assertExact();
  }

  private void assertRulesNameOnlyRealMetrics() throws Exception {
    assertThat(
            Pattern.compile("flink_\\w+")
                .matcher(Files.readString(RULES))
                .results()
                .map(MatchResult::group))
        .hasSizeGreaterThan(8)
        .allSatisfy(
            name ->
                assertThat(query("{__name__=~'" + name + (name.endsWith("_") ? ".+" : "") + "'}"))
                    .as(name)
                    .isNotEmpty());
    assertThat(prometheus.get("/api/v1/rules").at("/data/groups/0/rules"))
        .isNotEmpty()
        .allMatch(rule -> rule.get("health").asText().equals("ok"));
  }

  private void assertEveryDashboardQueryHasData() throws Exception {
    JsonNode dashboard =
        new ObjectMapper().readTree(Checkout.file("deploy/grafana-dashboard.json").toFile());
    assertThat(dashboard.findValuesAsText("expr"))
        .hasSizeGreaterThan(8)
        .allSatisfy(
            each -> assertThat(query(each.replace("$job", "gantry.*"))).as(each).isNotEmpty());
    Matcher jobs =
        Pattern.compile("label_values\\((.*), job_name\\)")
            .matcher(dashboard.at("/templating/list/1/query").asText());
    assertThat(jobs.matches()).isTrue();
    assertThat(query(jobs.group(1)).findValuesAsText("job_name")).isNotEmpty();
  }

  private Child startPrometheus(int... targets) throws Exception {
    prometheus = new FlinkRest(Ports.free());
    Path settings =
        Files.writeString(
            scenario.newFile().toPath(),
            """
            global: {scrape_interval: 1s, evaluation_interval: 1s}
            rule_files: ['%s']
            scrape_configs: [{job_name: flink, static_configs: [{targets: ['127.0.0.1:%d', '127.0.0.1:%d']}]}]
            """
                .formatted(RULES, targets[0], targets[1]));
    Child server =
        scenario.start(
            List.of(
                Tools.installed("servers/bin/prometheus").toString(),
                "--config.file=" + settings,
                "--storage.tsdb.path=" + scenario.newFolder(),
                "--web.listen-address=127.0.0.1:" + prometheus.port()));
    return server.says("ready to receive web requests");
  }

  private void awaitValue(String metric, long expected) {
    Wait.until(metric + " is " + expected, () -> value(metric) == expected);
  }

  private long value(String metric) throws Exception {
    return query("sum(flink_taskmanager_job_task_operator_gantry_" + metric + ")")
        .at("/0/value/1")
        .asLong(-1);
  }

  private JsonNode query(String expression) throws Exception {
    return prometheus
        .get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
        .requiredAt("/data/result");
  }
}
