package dev.gantry.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.regex.Pattern;

/**
 * The main class of a {@link WarmJvm}. It reads a request from each line of its input, and answers
 * with the command's exit code. It exits when its input ends.
 */
public final class CommandLoop {
  /** The threads that read, write or commit for a job, and those that stop it. */
  private static final Pattern JOB_THREAD =
      Pattern.compile(
          "gantry-.*|direct-runner-.*|KafkaConsumerPoll.*|flink-pekko.*|SIG\\w+ handler");

  private static final Duration JOB_THREAD_PATIENCE = Duration.ofSeconds(3);

  /** A command's arguments, and the files for its output. */
  record Request(List<String> arguments, String out, String err) {}

  private CommandLoop() {}

  /** The argument names a main class, whose {@code execute} is its main method with no exit. */
  public static void main(String[] arguments) throws Exception {
    Method command = Class.forName(arguments[0]).getDeclaredMethod("execute", String[].class);
    command.setAccessible(true);
    FileDescriptor toTheTest = new FileDescriptor();
    point(toTheTest, FileDescriptor.out);
    PrintStream answers = new PrintStream(new FileOutputStream(toTheTest), true, UTF_8);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    ObjectMapper json = new ObjectMapper();
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      answers.println(run(command, json.readValue(line, Request.class)));
    }
    System.exit(0);
  }

  private static int run(Method command, Request request) throws Exception {
    try (FileOutputStream out = new FileOutputStream(request.out());
        FileOutputStream err = new FileOutputStream(request.err())) {
      point(FileDescriptor.out, out.getFD());
      point(FileDescriptor.err, err.getFD());
      int exitCode =
          (int) command.invoke(null, (Object) request.arguments().toArray(String[]::new));
      if (!jobThreadsEnd()) {
        // Nothing may go on after a command has ended.
        System.exit(exitCode);
      }
      dropStopDeadline();
      return exitCode;
    } finally {
      point(FileDescriptor.out, new FileDescriptor());
      point(FileDescriptor.err, new FileDescriptor());
    }
  }

  private static boolean jobThreadsEnd() throws InterruptedException {
    Instant limit = Instant.now().plus(JOB_THREAD_PATIENCE);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (JOB_THREAD.matcher(thread.getName()).matches()) {
        thread.join(Math.max(1, Duration.between(Instant.now(), limit).toMillis()));
        if (thread.isAlive()) {
          return false;
        }
      }
    }
    return true;
  }

  /** After a signal, {@code run} halts the JVM at a deadline, in case it is still there. */
  private static void dropStopDeadline() throws ReflectiveOperationException {
    Field delayer =
        Class.forName(CompletableFuture.class.getName() + "$Delayer").getDeclaredField("delayer");
    delayer.setAccessible(true);
    ((ScheduledThreadPoolExecutor) delayer.get(null)).getQueue().clear();
  }

  /** Gantry writes to the descriptors, past System.out, and Java has no dup2. */
  private static void point(FileDescriptor descriptor, FileDescriptor target)
      throws ReflectiveOperationException {
    Field number = FileDescriptor.class.getDeclaredField("fd");
    number.setAccessible(true);
    number.setInt(descriptor, number.getInt(target));
  }
}
