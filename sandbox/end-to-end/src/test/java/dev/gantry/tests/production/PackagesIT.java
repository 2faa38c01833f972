package dev.gantry.tests.production;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sandbox.Checkout;
import dev.gantry.tests.support.Scenario;
import dev.gantry.tests.support.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.junit.Rule;
import org.junit.Test;

/** What `mvn package` makes. */
public class PackagesIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void theClusterJarIsPruned() throws Exception {
    assertThat(Files.size(Path.of(Tools.clusterJar()))).isLessThan(160_000_000);
    try (JarFile jar = new JarFile(Tools.clusterJar())) {
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
          .noneMatch(
              name ->
                  name.matches(
                      "(org/apache/flink/runtime|org/slf4j|software/amazon|dev/gantry/sandbox)/.*"));
      assertThat(jar.stream().map(ZipEntry::getName))
          .noneMatch(
              name ->
                  name.matches("org/apache/flink/table/(planner|runtime)/.*|.*planner.*\\.jar"));
    }
  }

  @Test
  public void theArchiveRunsTheDemoAnywhereWithNoMavenAndCleansUp() throws Exception {
    Path home = scenario.newFolder("some where").toPath();
    Path archive =
        Checkout.file(
            "distribution/target/gantry-" + System.getProperty("gantry.version") + ".tar.gz");
    scenario
        .start(
            List.of(
                "tar", "xzf", archive.toString(), "--strip-components=1", "-C", home.toString()))
        .exits(0);
    assertThat(Files.size(archive)).isLessThan(250_000_000);
    for (String program :
        List.of(
            "pipeline",
            "import-sql",
            "generator",
            "sandbox-launcher",
            "sandbox-broker",
            "sandbox-metastore")) {
      assertThat(Files.readString(home.resolve("lib/" + program + ".txt")).strip().split(":"))
          .allSatisfy(jar -> assertThat(home.resolve(jar)).isRegularFile());
    }
    Path path = scenario.newFolder().toPath();
    for (String program : List.of("dirname", "readlink", "tr", "bash", "chmod", "ls")) {
      Files.createSymbolicLink(path.resolve(program), Path.of("/usr/bin", program));
    }
    scenario.environment.putAll(
        Map.of(
            "PATH",
            path.toString(),
            "JAVA_HOME",
            System.getProperty("java.home"),
            "GANTRY_CLASSPATH",
            ""));
    Path temporary = scenario.newFolder().toPath();
    scenario.environment.merge("JAVA_OPTS", " -Djava.io.tmpdir=" + temporary, String::concat);

    String shown =
        scenario.start(List.of(home.resolve("bin/gantry").toString(), "demo")).exits(0).out();

    assertThat(shown)
        .contains(
            "$ gantry run",
            "Caught up",
            "172,785 rows committed, 15 dead letters",
            "2021-03-23 ",
            "浙",
            "Discarded 15 dead letters",
            "Healthy.",
            "Audit passed")
        .doesNotContain("Needs attention");
    assertThat(temporary).isDirectoryNotContaining("glob:**/gantry-demo-*");
    assertThat(ProcessHandle.allProcesses())
        .noneMatch(
            process -> process.info().commandLine().orElse("").contains(temporary.toString()));
  }
}
