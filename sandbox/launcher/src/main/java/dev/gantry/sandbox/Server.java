package dev.gantry.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A server in a child JVM. It stops when its standard input closes, so it cannot outlive this
 * process, however this one ends.
 */
public final class Server {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final String module;
  private final String mainClass;
  private final Path folder;
  private final int port;
  private volatile @Nullable Process process;

  Server(String module, String mainClass, Path sandboxFolder, int port) throws IOException {
    this.module = module;
    this.mainClass = mainClass;
    this.folder = Files.createDirectories(sandboxFolder.resolve(module));
    this.port = port;
  }

  /** Such as {@code 127.0.0.1:9092}. */
  public String address() {
    return "127.0.0.1:" + port;
  }

  /** It holds the server's data, and any files with further settings. */
  public Path folder() {
    return folder;
  }

  public void start() throws IOException {
    launch();
    awaitReady();
  }

  public void stop() {
    Process running = process;
    if (running == null) {
      return;
    }
    try {
      running.getOutputStream().close();
    } catch (IOException e) {
      running.destroyForcibly();
    }
    running.onExit().completeOnTimeout(running, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    running.destroyForcibly().onExit().join();
  }

  void launch() throws IOException {
    Process earlier = process;
    if (earlier != null && earlier.isAlive()) {
      throw new IllegalStateException("The " + module + " is running already.");
    }
    List<String> command = new ArrayList<>(List.of(Checkout.java(), "-Xmx768m"));
    command.addAll(QuickStart.flags());
    if (Files.exists(folder.resolve("krb5.conf"))) {
      command.add("-Djava.security.krb5.conf=" + folder.resolve("krb5.conf"));
    }
    command.addAll(
        List.of(
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            // Its own folder too, for site files such as hdfs-site.xml.
            Checkout.classPath("sandbox/" + module) + File.pathSeparator + folder,
            mainClass,
            folder.toString(),
            String.valueOf(port)));
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.appendTo(log().toFile()))
            .start();
  }

  void awaitReady() throws IOException {
    Process starting = requireNonNull(process);
    boolean ready =
        CompletableFuture.supplyAsync(
                () -> starting.inputReader(UTF_8).lines().anyMatch("ready"::equals))
            .completeOnTimeout(false, START_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
            .join();
    if (!ready) {
      throw new IOException("The " + module + " did not start. See " + log());
    }
  }

  /** Completes, with what to tell the user, when the process ends. */
  CompletableFuture<String> onExit() {
    return requireNonNull(process)
        .onExit()
        .thenApply(ended -> "The " + module + " stopped. See " + log());
  }

  private Path log() {
    return folder.resolve("server.log");
  }
}
