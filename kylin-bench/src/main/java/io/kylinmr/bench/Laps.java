package io.kylinmr.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Times consecutive stages. CPU time is the whole process's, with its compiler and collector, and
 * that of children which are still running, as Spark's driver is.
 */
public final class Laps {
  private final List<Run.Stage> stages = new ArrayList<>();
  private final ProcessHandle process;
  private final PeakMemory memory;
  private final LongSupplier cpuNanos;
  private long cpu;
  private long wall;

  public Laps() {
    this(ProcessHandle.current(), () -> 0);
  }

  private Laps(ProcessHandle process, LongSupplier uncountedNanos) {
    memory = new PeakMemory(process.pid());
    this.process = process;
    cpuNanos =
        () ->
            process.info().totalCpuDuration().orElseThrow().toNanos()
                + process.descendants().mapToLong(Laps::cpuOf).sum()
                - uncountedNanos.getAsLong();
    skip();
  }

  private static long cpuOf(ProcessHandle child) {
    return child.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  static Laps of(ProcessHandle process) {
    return new Laps(process, () -> 0);
  }

  /** For a thread that only watches others work, so that its own time is left out. */
  static Laps ofOtherThreads() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return new Laps(ProcessHandle.current(), threads::getCurrentThreadCpuTime);
  }

  void end(String name, boolean compared) {
    end(name, compared, 0, 0);
  }

  /** Ends the stage that began when the last one ended. */
  public void end(String name, boolean compared, long shuffledBytes, long storedBytes) {
    long cpuBefore = cpu;
    long wallBefore = wall;
    long peak =
        memory.bytes()
            + process.descendants().mapToLong(child -> new PeakMemory(child.pid()).bytes()).sum();
    skip();
    stages.add(
        new Run.Stage(
            name,
            compared,
            // A process's time moves in ticks, and a thread's does not.
            Math.max(0, cpu - cpuBefore) / 1e9,
            (wall - wallBefore) / 1e9,
            peak,
            shuffledBytes,
            storedBytes));
  }

  /** Leaves out the time since the last stage ended. */
  public void skip() {
    cpu = cpuNanos.getAsLong();
    wall = System.nanoTime();
    memory.reset();
  }

  public List<Run.Stage> stages() {
    return List.copyOf(stages);
  }
}
