package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.tests.support.Child;
import dev.gantry.tests.support.Ports;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Servers;
import dev.gantry.tests.support.Topic;
import dev.gantry.tests.support.Wait;
import java.nio.file.Files;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Grants the permissions that docs/connections.md lists, one at a time, on a broker with ACLs. */
public class KafkaPermissionsIT {
  @Rule public final Scenario scenario = new Scenario(Servers.Own.BROKER);

  @Before
  public void turnAclsOn() throws Exception {
    int port = Ports.free();
    Files.writeString(
        scenario.servers.broker().folder().resolve("server.properties"),
        """
        listeners=SASL_PLAINTEXT://127.0.0.1:%d
        listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_gantry="test";
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        super.users=User:ANONYMOUS
        """
            .formatted(port));
    scenario.servers.broker().start();
    scenario.edit(
        "bootstrap.servers: " + scenario.servers.broker().address(),
        String.join(
            "\n    ",
            "bootstrap.servers: 127.0.0.1:" + port,
            "security.protocol: SASL_PLAINTEXT",
            "sasl.mechanism: PLAIN",
            "sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username=\"gantry\" password=\"test\";"));
  }

  @Test
  public void eachMissingPermissionIsNamedAndThoseListedAreEnough() throws Exception {
    String topic = scenario.topic.name;
    scenario.topic.create(2).send(20);

    assertLacks("Describe on topic " + topic, "run");
    grant(AclOperation.DESCRIBE, ResourceType.TOPIC, topic);
    assertLacks("Read on topic " + topic, "peek");
    assertLacks("Read on topic " + topic, "run");
    assertThat(scenario.catalog.tableExists(scenario.tableName())).isFalse();
    AclBinding read = grant(AclOperation.READ, ResourceType.TOPIC, topic);
    scenario.add("source", "start: group-offsets");
    assertLacks("Describe on group " + scenario.name, "run");
    scenario.edit("start: group-offsets", "start: earliest");

    Child job =
        scenario.awaitCaughtUp(scenario.gantry("run").says("Read on group " + scenario.name));
    scenario.gantry("status").exits(0);
    assertLacks("DescribeConfigs on topic " + topic, "audit");
    grant(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic);
    scenario.audit(0);
    String file = Files.writeString(scenario.newFile().toPath(), Topic.pass()).toString();
    assertLacks("Write on topic " + topic, "send", file);
    grant(AclOperation.WRITE, ResourceType.TOPIC, topic);
    scenario.gantry("send", file).exits(0);
    scenario.awaitCaughtUp(job);
    scenario.assertExact();

    scenario.topic.admin.deleteAcls(List.of(read.toFilter())).all().get();
    job.says("Trying again");
    grant(AclOperation.READ, ResourceType.TOPIC, topic);
    scenario.topic.send(20);
    scenario.awaitCaughtUp(job);
    scenario.topic.admin.deleteAcls(List.of(read.toFilter())).all().get();
    assertThat(job.exits(3).err())
        .contains("the permission Read on topic " + topic, "runbooks/job-refused.md");
  }

  private void assertLacks(String permission, String command, String... arguments)
      throws Exception {
    assertThat(scenario.gantry(command, arguments).exits(3).err())
        .contains("the permission " + permission)
        .doesNotContain("Cannot reach");
  }

  private AclBinding grant(AclOperation operation, ResourceType type, String name)
      throws Exception {
    AclBinding acl =
        new AclBinding(
            new ResourcePattern(type, name, PatternType.LITERAL),
            new AccessControlEntry("User:gantry", "*", operation, AclPermissionType.ALLOW));
    scenario.topic.admin.createAcls(List.of(acl)).all().get();
    Wait.until(
        "the broker has it",
        () -> scenario.topic.admin.describeAcls(acl.toFilter()).values().get().contains(acl));
    return acl;
  }
}
