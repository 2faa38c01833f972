package dev.gantry.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Orders faults from {@link FaultyCatalog} in another process, by files in a shared folder. */
public record Faults(Path folder) {

  /** Each strikes one commit. */
  public enum Fault {
    FAILS,
    LANDS_AND_REPORTS_FAILURE,
    LANDS_AND_REPORTS_UNKNOWN,
    /** The task fails before the commit. */
    FAILS_THE_TASK,
    /** The task fails, and the commit lands only when the restarted task is about to commit. */
    LANDS_AFTER_RESTART,
    /** The commit waits until {@link #release}. */
    WAITS,
    /** The next commit to the dead-letter table waits until {@link #release}. */
    DEAD_LETTERS_WAIT
  }

  public static final List<Fault> FAILED_OR_UNCERTAIN_COMMITS =
      List.of(
          Fault.FAILS,
          Fault.LANDS_AND_REPORTS_FAILURE,
          Fault.LANDS_AND_REPORTS_UNKNOWN,
          Fault.LANDS_AFTER_RESTART);

  /** Arms a fault for the next commit that adds rows. */
  public void arm(Fault fault) throws IOException {
    Files.createFile(folder.resolve(fault.name()));
  }

  public void awaitStrike(Child job, Fault fault) {
    job.runsUntil("the commit " + fault, () -> !Files.exists(folder.resolve(fault.name())));
  }

  public void strike(Child job, Fault fault) throws IOException {
    arm(fault);
    awaitStrike(job, fault);
  }

  /** From now on, faults strike only the table with this name, without its database. */
  public void onlyIn(String table) throws IOException {
    Files.writeString(folder.resolve("only"), table);
  }

  boolean spares(String table) {
    try {
      return Files.exists(folder.resolve("only"))
          && !Files.readString(folder.resolve("only")).equals(table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void release() throws IOException {
    Files.createFile(folder.resolve("release"));
  }

  /** While the disk is full, writing a data file fails part of the way through. */
  public void setDiskFull(boolean full) throws IOException {
    set("full", full);
  }

  public void setCommitsFailing(boolean failing) throws IOException {
    set("failing", failing);
  }

  /** While access is denied, no file whose name ends so can be made. */
  public void deny(String ending) throws IOException {
    set("denied" + ending, true);
  }

  public void allow(String ending) throws IOException {
    set("denied" + ending, false);
  }

  boolean isDenied(String path) {
    return Files.exists(folder.resolve("denied" + path.substring(path.lastIndexOf('.'))));
  }

  boolean areCommitsFailing() {
    return Files.exists(folder.resolve("failing"));
  }

  private void set(String state, boolean on) throws IOException {
    if (on) {
      Files.createFile(folder.resolve(state));
    } else {
      Files.delete(folder.resolve(state));
    }
  }

  boolean isDiskFull() {
    return Files.exists(folder.resolve("full"));
  }

  boolean take(Fault fault) {
    return folder.resolve(fault.name()).toFile().delete();
  }

  void awaitRelease() {
    while (!folder.resolve("release").toFile().delete()) {
      LockSupport.parkNanos(50_000_000);
    }
  }
}
