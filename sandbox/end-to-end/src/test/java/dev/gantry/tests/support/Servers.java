package dev.gantry.tests.support;

import dev.gantry.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Set;

/** Real servers for the tests. They end with the test JVM. */
public final class Servers {
  /** A server that a test has to itself, to set up, start and stop. */
  public enum Own {
    BROKER,
    METASTORE
  }

  private static Sandbox shared;

  private Servers() {}

  /** For tests that leave the servers running. */
  public static synchronized Sandbox shared() throws IOException {
    if (shared == null) {
      shared = notStarted().start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(shared)));
    }
    return shared;
  }

  /** The shared servers, but for those named, which are not started yet. */
  static Sandbox with(Set<Own> own) throws IOException {
    if (own.isEmpty()) {
      return shared();
    }
    Sandbox fresh = notStarted();
    return new Sandbox(
        fresh.folder(),
        (own.contains(Own.BROKER) ? fresh : shared()).broker(),
        (own.contains(Own.METASTORE) ? fresh : shared()).metastore());
  }

  /** Stops and removes what is not shared. */
  static void release(Sandbox servers, Set<Own> own) {
    own.forEach(server -> (server == Own.BROKER ? servers.broker() : servers.metastore()).stop());
    if (!own.isEmpty()) {
      org.assertj.core.util.Files.delete(servers.folder().toFile());
    }
  }

  private static Sandbox notStarted() throws IOException {
    return Sandbox.at(
        Files.createTempDirectory("gantry-test-servers-"), Ports.free(), Ports.free());
  }

  private static void discard(Sandbox sandbox) {
    sandbox.close();
    org.assertj.core.util.Files.delete(sandbox.folder().toFile());
  }
}
