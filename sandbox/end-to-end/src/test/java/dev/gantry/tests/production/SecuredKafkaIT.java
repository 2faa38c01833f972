package dev.gantry.tests.production;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.FlinkCluster;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Topic;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** SASL/SCRAM over TLS, compressed topics, and where a secret must not go. */
public class SecuredKafkaIT {
  private static final String TELLTALE = "Zq81xKv7wPd3";
  private static final String PASSWORD = "a\"b\\c; " + TELLTALE;

  @Rule public final Scenario scenario = new Scenario(Servers.Own.BROKER);

  private Path trusted;

  @Before
  public void secureTheBroker() throws Exception {
    Path keys = scenario.getRoot().toPath().resolve("broker.p12");
    trusted = certificate(keys);
    int port = Ports.free();
    Files.writeString(
        scenario.servers.broker().folder().resolve("server.properties"),
        """
        listeners=SASL_SSL://127.0.0.1:%d
        sasl.enabled.mechanisms=SCRAM-SHA-512
        listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
        ssl.keystore.location=%s
        ssl.keystore.password=keystore
        """
            .formatted(port, keys));
    scenario.servers.broker().start();
    var user =
        new UserScramCredentialUpsertion(
            "gantry", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD);
    scenario.topic.admin.alterUserScramCredentials(List.of(user)).all().get();
    // The broker applies changes in order, so it knows the user once it serves the topic.
    scenario.topic.create(2);

    scenario.environment.put("KAFKA_PASSWORD", PASSWORD);
    scenario.edit(
        "bootstrap.servers: " + scenario.servers.broker().address(),
        String.join(
            "\n    ",
            "bootstrap.servers: 127.0.0.1:" + port,
            "security.protocol: SASL_SSL",
            "sasl.mechanism: SCRAM-SHA-512",
            "sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username=\"gantry\" password=\"${env:KAFKA_PASSWORD}\";",
            "ssl.truststore.type: PEM",
            "ssl.truststore.certificates: ${file:" + trusted + "}"));
  }

  @Test
  public void everyCodecLandsAndTheSecretReachesNothing() throws Exception {
    for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
      try (var producer =
          scenario.topic.producer(Map.of("compression.type", codec, "linger.ms", 100))) {
        IntStream.range(0, 100)
            .forEach(i -> producer.send(scenario.topic.record(i % 2, Topic.pass())));
      }
    }
    Path site = scenario.newFolder().toPath();
    Files.writeString(
        site.resolve("hive-site.xml"),
        "<configuration><property><name>javax.jdo.option.ConnectionPassword</name><value>"
            + TELLTALE
            + "</value></property></configuration>");
    scenario.environment.put("HIVE_CONF_DIR", site.toString());
    Path checkpoints = scenario.newFolder().toPath();
    scenario.add(
        "flink",
        "execution.checkpointing.dir: " + checkpoints.toUri(),
        "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION");
    FlinkCluster cluster = new FlinkCluster(scenario).startSession(1);

    String first = cluster.submitWithNoUpload();
    cluster.awaitCaughtUp();
    for (String path :
        List.of(
            "",
            "/config",
            "/plan",
            "/exceptions",
            "/jobmanager/config",
            "/jobmanager/environment",
            "/accumulators",
            "/checkpoints/config")) {
      assertThat(cluster.rest.get("/jobs/" + first + path).toString())
          .doesNotContain(TELLTALE, "Not found");
    }
    assertThat(cluster.rest.get("/jobmanager/config").toString()).doesNotContain(TELLTALE);
    cluster.cancelJobs();
    // A second job on the same TaskManager meets the SCRAM provider that the first one registered.
    scenario.topic.send(100);
    scenario.catchUp(cluster.flagsWithNoUpload("--verbose"));
    scenario.assertExact();

    assertThat(filesWith("${env:KAFKA_PASSWORD}", checkpoints))
        .as("the search sees a checkpoint's settings")
        .isNotEmpty();
    assertThat(filesWith("sasl.mechanism = SCRAM-SHA-512", scenario.getRoot().toPath()))
        .as("and the logs")
        .isNotEmpty();
    assertThat(filesWith(TELLTALE, scenario.getRoot().toPath()))
        .containsExactly(site.resolve("hive-site.xml"));
    assertThat(filesWith(TELLTALE, scenario.servers.folder())).isEmpty();
    assertThat(filesWith(TELLTALE, scenario.servers.metastore().folder())).isEmpty();
  }

  @Test
  public void aWrongPasswordOrCertificateFailsWithItsCause() throws Exception {
    scenario.environment.put("KAFKA_PASSWORD", "wrong");
    assertThat(scenario.gantry("run").exits(3).err())
        .contains("refused the login", "invalid credentials")
        .hasLineCount(1);

    scenario.environment.put("KAFKA_PASSWORD", PASSWORD);
    scenario.edit(
        trusted.toString(),
        certificate(scenario.getRoot().toPath().resolve("other.p12")).toString());
    assertThat(scenario.gantry("run").exits(3).err())
        .contains("TLS handshake", "ssl.*")
        .hasLineCount(1);

    scenario.edit("password=\"${env:KAFKA_PASSWORD}\"", TELLTALE);
    assertThat(scenario.gantry("run").exits(2).err())
        .contains("sasl.jaas.config must look like")
        .doesNotContain(TELLTALE);
  }

  /** Makes a key store for 127.0.0.1, and gives its certificate as a PEM file. */
  private Path certificate(Path keys) throws Exception {
    Path pem = scenario.newFile().toPath();
    String keytool = Path.of(Checkout.java()).resolveSibling("keytool").toString();
    for (String action :
        List.of(
            "-genkeypair -keyalg EC -dname CN=" + keys.getFileName() + " -ext san=ip:127.0.0.1",
            "-exportcert -rfc -file " + pem)) {
      scenario
          .start(
              List.of(
                  (keytool + " " + action + " -alias broker -storepass keystore -keystore " + keys)
                      .split(" ")))
          .exits(0);
    }
    return pem;
  }

  /** Flink deletes files as it goes. One that is gone holds nothing. */
  private static List<Path> filesWith(String text, Path folder) {
    List<Path> found = new ArrayList<>();
    for (File child : requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      if (child.isDirectory()) {
        found.addAll(filesWith(text, child.toPath()));
      } else if (child.isFile()
          && !child.getName().endsWith(".jar")
          && holds(child.toPath(), text)) {
        found.add(child.toPath());
      }
    }
    return found;
  }

  private static boolean holds(Path file, String text) {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1).contains(text);
    } catch (NoSuchFileException gone) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
