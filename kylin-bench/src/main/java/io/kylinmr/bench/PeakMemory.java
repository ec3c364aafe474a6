package io.kylinmr.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The most memory that a process has had resident, as Linux tells it; 0 on other systems. */
record PeakMemory(long pid) {
  private static final String PEAK = "VmHWM:";
  private static final String RESET_PEAK = "5";

  long bytes() {
    if (!Files.exists(file("status"))) {
      return 0;
    }
    try (Stream<String> lines = Files.lines(file("status"))) {
      return lines
          .filter(line -> line.startsWith(PEAK))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts again from what is resident now. */
  void reset() {
    try {
      if (Files.isWritable(file("clear_refs"))) {
        Files.writeString(file("clear_refs"), RESET_PEAK);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
