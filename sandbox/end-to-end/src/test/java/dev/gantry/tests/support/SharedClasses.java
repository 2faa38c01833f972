package dev.gantry.tests.support;

import dev.gantry.sandbox.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** A class-data archive for {@code bin/gantry}, whose short runs go mostly on loading classes. */
final class SharedClasses {
  private static final Path ARCHIVE = Checkout.file("sandbox/end-to-end/target/gantry.jsa");

  /** The everyday tests start too few JVMs to repay the making of the archive. */
  private static final boolean WANTED = Boolean.getBoolean("gantry.many.launches");

  /** A program with another class path ignores the archive. */
  static final List<String> FLAGS =
      WANTED ? List.of("-XX:SharedArchiveFile=" + ARCHIVE) : List.of();

  private static boolean checked;

  private SharedClasses() {}

  /** The first caller makes the archive if need be. The others go on, and do without till then. */
  static void update() throws Exception {

    if (!WANTED) {
      return;
    }
    String jars = Files.readString(Checkout.file("pipeline/target/classpath.txt")).strip();
    if (isFirstToFindItStale(jars)) {
      dumpFromSampleRun(jars);
    }
  }

  private static synchronized boolean isFirstToFindItStale(String jars) throws IOException {
    long made = ARCHIVE.toFile().lastModified();
    boolean stale =
        !checked
            && Stream.of(jars.split(File.pathSeparator))
                .anyMatch(jar -> new File(jar).lastModified() >= made);
    checked = true;
    if (stale) {
      Files.deleteIfExists(ARCHIVE);
    }
    return stale;
  }

  private static void dumpFromSampleRun(String jars) throws Exception {
    Scenario sample = new Scenario();
    sample.prepare();
    try {
      Path loaded = sample.newFile().toPath();
      Path draft = ARCHIVE.resolveSibling("draft.jsa");
      sample.environment.merge("JAVA_OPTS", " -XX:DumpLoadedClassList=" + loaded, String::concat);
      sample.topic.create(1).send(100);
      sample.catchUp();
      Tools.java(
              sample,
              jars,
              "-Xshare:dump",
              "-XX:SharedClassListFile=" + loaded,
              "-XX:SharedArchiveFile=" + draft)
          .exits(0);
      Files.move(draft, ARCHIVE, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      sample.after();
    }
  }
}
