package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Kdc;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Tools;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;

/** Kafka, the metastore and HDFS, each open to Gantry only through a real KDC. */
public class KerberosIT {
  private static final Duration TICKET_LIFE = Duration.ofSeconds(15);
  private static final List<String> SERVICES =
      List.of("kafka/localhost", "hive/localhost", "hdfs/localhost");

  @Rule public final Scenario scenario = new Scenario(Servers.Own.values());

  private Kdc kdc;

  @Test
  public void commitsGoOnAfterTheTicketHasExpired() throws Exception {
    kdc = new Kdc(scenario);
    Path keytab = kdc.keytab("gantry", TICKET_LIFE);
    secureServers();
    scenario.topic.create(2).send(100);
    scenario.environment.merge("JAVA_OPTS", " " + krb5Flag(), String::concat);
    assertThat(scenario.gantry("run").exits(2).err()).contains("kerberos section");
    Files.writeString(
        scenario.jobFile,
        "kerberos: {principal: nobody, keytab: '" + keytab + "'}\n",
        StandardOpenOption.APPEND);
    assertThat(scenario.gantry("run").exits(3).err())
        .contains("Cannot log in to Kerberos")
        .hasLineCount(1);
    scenario.edit("principal: nobody", "principal: gantry");

    Child job = scenario.launch("run");
    awaitRows(job, 90);
    Map<String, Long> before = new HashMap<>();
    // A connection outlives its ticket, so only new ones show that the ticket was replaced.
    scenario.servers.broker().stop();
    scenario.servers.metastore().stop();
    Instant expired = Instant.now().plus(TICKET_LIFE).plusSeconds(3);
    for (String service : SERVICES) {
      before.put(service, kdc.ticketsIssued("gantry", service));
    }
    job.runsUntil("every ticket has expired", () -> Instant.now().isAfter(expired));
    scenario.servers.start();
    scenario.topic.send(100);
    awaitRows(job, 180);

    for (String service : SERVICES) {
      assertThat(kdc.ticketsIssued("gantry", service))
          .as(service)
          .isGreaterThan(before.get(service));
    }
    job.stop();
    JsonNode audit = scenario.audit(0);
    assertThat(List.of("messages", "rows", "deadLetters", "unchecked"))
        .map(key -> audit.get(key).asInt())
        .containsExactly(200, 180, 20, 0);
  }

  /** By the job's own report: this JVM, which other tests share, never logs in. */
  private static void awaitRows(Child job, int rows) {
    job.runsUntil(rows + " rows", () -> (job.out() + job.err()).contains(rows + " rows committed"));
  }

  private String krb5Flag() {
    return "-Djava.security.krb5.conf=" + kdc.configuration;
  }

  private void secureServers() throws Exception {
    Path broker = scenario.servers.broker().folder();
    Path metastore = scenario.servers.metastore().folder();
    Path site = scenario.newFolder().toPath();
    Map<String, String> shared =
        Map.of(
            "hadoop.security.authentication", "kerberos",
            "dfs.namenode.kerberos.principal", "hdfs/localhost@" + Kdc.REALM,
            // By default a client keeps its connections, and waits a minute between two logins.
            "ipc.client.connection.maxidletime", "1000",
            "hadoop.kerberos.min.seconds.before.relogin", "1");
    write(site.resolve("core-site.xml"), shared);
    write(
        site.resolve("hive-site.xml"),
        Map.of(
            "hive.metastore.sasl.enabled",
            "true",
            "hive.metastore.kerberos.principal",
            "hive/localhost@" + Kdc.REALM));
    Child hdfs = startHdfs(site, shared);

    int port = Ports.free();
    Files.writeString(
        broker.resolve("server.properties"),
        """
        listeners=SASL_PLAINTEXT://localhost:%d
        listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
        sasl.kerberos.service.name=kafka
        listener.name.sasl_plaintext.gssapi.sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab="%s" principal="kafka/localhost";
        """
            .formatted(port, serviceKeytab("kafka")));
    Files.copy(kdc.configuration, broker.resolve("krb5.conf"));
    scenario.servers.broker().start();

    hdfs.runsUntil("it is ready", () -> hdfs.out().contains("ready"));
    for (Path file :
        List.of(kdc.configuration, site.resolve("core-site.xml"), site.resolve("hdfs-site.xml"))) {
      Files.copy(file, metastore.resolve(file.getFileName()));
    }
    write(
        metastore.resolve("hive-site.xml"),
        Map.of(
            "hive.metastore.sasl.enabled",
            "true",
            "hive.metastore.kerberos.principal",
            "hive/localhost@" + Kdc.REALM,
            "hive.metastore.kerberos.keytab.file",
            serviceKeytab("hive")));
    scenario.servers.metastore().start();

    scenario.environment.put("HADOOP_CONF_DIR", site.toString());
    scenario.edit(scenario.servers.warehouse(), "hdfs://stream-hdfs/warehouse");
    scenario.edit(
        "bootstrap.servers: " + scenario.servers.broker().address(),
        String.join(
            "\n    ",
            "bootstrap.servers: localhost:" + port,
            "security.protocol: SASL_PLAINTEXT",
            "sasl.kerberos.min.time.before.relogin: 1000"));
  }

  private Child startHdfs(Path site, Map<String, String> shared) throws Exception {
    Path own = scenario.newFolder().toPath();
    String keytab = serviceKeytab("hdfs");
    write(own.resolve("core-site.xml"), shared);
    write(
        own.resolve("hdfs-site.xml"),
        Map.of(
            "dfs.namenode.kerberos.principal",
            "hdfs/localhost@" + Kdc.REALM,
            "dfs.namenode.keytab.file",
            keytab,
            "dfs.datanode.keytab.file",
            keytab,
            "dfs.datanode.kerberos.principal",
            "hdfs/localhost@" + Kdc.REALM,
            "dfs.block.access.token.enable",
            "true",
            "ignore.secure.ports.for.testing",
            "true"));
    return Tools.java(
        scenario,
        Checkout.classPath("sandbox/production/hdfs") + File.pathSeparator + own,
        krb5Flag(),
        "dev.gantry.sandbox.hdfs.HdfsServer",
        scenario.newFolder(),
        site);
  }

  private String serviceKeytab(String service) throws Exception {
    return kdc.keytab(service + "/localhost", Duration.ofHours(1)).toString();
  }

  private static void write(Path file, Map<String, String> settings) throws IOException {
    Configuration configuration = new Configuration(false);
    settings.forEach(configuration::set);
    try (OutputStream out = Files.newOutputStream(file)) {
      configuration.writeXml(out);
    }
  }
}
