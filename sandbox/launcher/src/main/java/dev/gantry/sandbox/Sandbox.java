package dev.gantry.sandbox;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real Kafka broker and a real Hive Metastore on 127.0.0.1, with their data in one folder. */
public record Sandbox(Path folder, Server broker, Server metastore) implements AutoCloseable {

  private static final int NEWEST_JAVA = 22;

  /** Port 0 means any free port. */
  public static Sandbox start(Path folder, int kafkaPort, int metastorePort) throws IOException {
    return at(folder, kafkaPort, metastorePort).start();
  }

  /** Makes the servers' folders, and starts nothing yet. */
  public static Sandbox at(Path folder, int kafkaPort, int metastorePort) throws IOException {
    if (Runtime.version().feature() > NEWEST_JAVA) {
      throw new IllegalArgumentException(
          "The metastore needs Java 17 to %d, and this is Java %d. Set JAVA_HOME to a JDK 17."
              .formatted(NEWEST_JAVA, Runtime.version().feature()));
    }
    Path home = folder.toAbsolutePath().normalize();
    try (ServerSocket kafka = reserve(kafkaPort, "--kafka-port");
        ServerSocket metastore = reserve(metastorePort, "--metastore-port")) {
      return new Sandbox(
          home,
          new Server(
              "broker", "dev.gantry.sandbox.broker.BrokerServer", home, kafka.getLocalPort()),
          new Server(
              "metastore",
              "dev.gantry.sandbox.metastore.MetastoreServer",
              home,
              metastore.getLocalPort()));
    }
  }

  /** Starts both servers at once. */
  public Sandbox start() throws IOException {
    try {
      broker.launch();
      metastore.launch();
      broker.awaitReady();
      metastore.awaitReady();
      return this;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  public String metastoreUri() {
    return "thrift://" + metastore.address();
  }

  public String warehouse() {
    return "file://" + folder.resolve("warehouse");
  }

  /** One of the job files in docs/examples, pointed at this sandbox. */
  public String exampleJob(String name) throws IOException {
    return Files.readString(Checkout.file("docs/examples/" + name + ".yaml"))
        .replace("127.0.0.1:9092", broker.address())
        .replace("thrift://127.0.0.1:9083", metastoreUri())
        .replace(
            "file://${HOME}/.gantry/sandbox/warehouse", "'" + warehouse().replace("'", "''") + "'");
  }

  @Override
  public void close() {
    broker.stop();
    metastore.stop();
  }

  private static ServerSocket reserve(int port, String flag) throws IOException {
    try {
      return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    } catch (BindException | IllegalArgumentException e) {
      throw cannotListen(port, flag, e);
    }
  }

  static IllegalArgumentException cannotListen(int port, String flag, Exception cause) {
    return new IllegalArgumentException(
        "Cannot listen on port %d (%s). Choose another with %s."
            .formatted(port, cause.getMessage(), flag),
        cause);
  }
}
