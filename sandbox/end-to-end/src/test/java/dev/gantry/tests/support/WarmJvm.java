package dev.gantry.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gantry.pipeline.cli.Gantry;
import dev.gantry.sandbox.Checkout;
import dev.gantry.sandbox.QuickStart;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/**
 * A JVM that runs one {@code gantry} command after another, since loading and compiling classes
 * costs several times what most commands do. Signals are real, and a kill ends the JVM.
 */
final class WarmJvm {
  private static final Path FOLDER = Checkout.file("sandbox/end-to-end/target/warm-jvms");
  private static final Deque<WarmJvm> IDLE = new ConcurrentLinkedDeque<>();

  /** A module and its main class. */
  private record Program(String module, String mainClass) {
    static final Program GANTRY = new Program("pipeline", Gantry.class.getName());

    /** The commands that bin/gantry starts from a module of their own. */
    static final Map<String, Program> OTHERS =
        Map.of(
            "import-sql",
            new Program("import-sql", "dev.gantry.sql.ImportSqlCommand"),
            "generate",
            new Program("generator", "dev.gantry.generator.GenerateCommand"));
  }

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(WarmJvm::discardAll));
  }

  private final Program program;
  private final Process process;
  private volatile CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private boolean killed;

  /** It ends when its input does, so it cannot outlive the tests. */
  private WarmJvm(Program program) throws IOException {
    this.program = program;
    Path temporary = Files.createTempDirectory(Files.createDirectories(FOLDER), "jvm-");
    List<String> command = new ArrayList<>(List.of(Checkout.java(), "-Xmx1g"));
    command.addAll(QuickStart.flags());
    command.addAll(SharedClasses.FLAGS);
    command.addAll(
        List.of(
            "-XX:ReservedCodeCacheSize=128m",
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
            // Standard output carries the exit codes.
            "-Xlog:disable",
            "-Dfile.encoding=UTF-8",
            "-Djava.io.tmpdir=" + temporary,
            "-cp",
            String.join(
                File.pathSeparator,
                Checkout.classPath(program.module()),
                Scenario.TEST_CLASSES.toString(),
                Scenario.TEST_CLASSES.resolve("warm-jvm").toString()),
            CommandLoop.class.getName(),
            program.mainClass()));
    ProcessBuilder builder = new ProcessBuilder(command).directory(Checkout.file("").toFile());
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = builder.redirectError(temporary.resolve("err.txt").toFile()).start();
    Thread listener = new Thread(this::takeExitCodes, "warm-jvm-" + process.pid());
    listener.setDaemon(true);
    listener.start();
  }

  /** Starts {@code gantry ARGUMENTS} in the JVM that was last free, or else in a new one. */
  static Process start(List<String> arguments, Path out, Path err) throws IOException {
    Program other = Program.OTHERS.get(arguments.get(0));
    return other == null
        ? free(Program.GANTRY).run(arguments, out, err)
        : free(other).run(arguments.subList(1, arguments.size()), out, err);
  }

  private static WarmJvm free(Program program) throws IOException {
    for (WarmJvm idle : IDLE) {
      if (idle.program.equals(program) && IDLE.remove(idle)) {
        return idle;
      }
    }
    return new WarmJvm(program);
  }

  private static void discardAll() {
    IDLE.forEach(jvm -> jvm.process.toHandle().destroyForcibly());
    IDLE.forEach(jvm -> jvm.process.onExit().join());
    org.assertj.core.util.Files.delete(FOLDER.toFile());
  }

  private synchronized Process run(List<String> arguments, Path out, Path err) throws IOException {
    CommandLoop.Request request =
        new CommandLoop.Request(arguments, out.toString(), err.toString());
    exitCode = new CompletableFuture<>();
    OutputStream requests = process.getOutputStream();
    requests.write((new ObjectMapper().writeValueAsString(request) + "\n").getBytes(UTF_8));
    requests.flush();
    return new Command(exitCode);
  }

  private void takeExitCodes() {
    process.inputReader(UTF_8).lines().map(Integer::valueOf).forEach(this::commandEnded);
    IDLE.remove(this);
    exitCode.complete(process.onExit().join().exitValue());
  }

  private synchronized void commandEnded(int code) {
    if (!killed) {
      IDLE.addFirst(this);
      exitCode.complete(code);
    }
  }

  /** One command, as the process that it would otherwise have been. */
  private final class Command extends Process {
    private final CompletableFuture<Integer> code;

    Command(CompletableFuture<Integer> code) {
      this.code = code;
    }

    @Override
    public void destroy() {
      synchronized (WarmJvm.this) {
        if (isAlive()) { // Or else the JVM may be at work for another test.
          process.toHandle().destroy();
        }
      }
    }

    @Override
    public Process destroyForcibly() {
      synchronized (WarmJvm.this) {
        if (isAlive()) {
          killed = true;
          process.toHandle().destroyForcibly();
        }
      }
      return this;
    }

    @Override
    public long pid() {
      assertThat(isAlive()).as("the command is running").isTrue();
      return process.pid();
    }

    @Override
    public Stream<ProcessHandle> descendants() {
      return isAlive() ? process.descendants() : Stream.empty();
    }

    @Override
    public boolean isAlive() {
      return !code.isDone();
    }

    @Override
    public CompletableFuture<Process> onExit() {
      return code.thenApply(ended -> this);
    }

    @Override
    public int waitFor() {
      return code.join();
    }

    @Override
    public int exitValue() {
      if (isAlive()) {
        throw new IllegalThreadStateException("the command is running");
      }
      return code.join();
    }

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
      return InputStream.nullInputStream();
    }
  }
}
