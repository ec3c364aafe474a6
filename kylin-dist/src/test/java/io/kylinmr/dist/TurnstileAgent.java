package io.kylinmr.dist;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.impl.DefaultLogEventFactory;
import org.apache.logging.log4j.core.impl.LogEventFactory;
import org.apache.logging.log4j.message.Message;

/**
 * The server's side of a {@link Turnstile}. A thread that logs the start or the end of a step
 * writes a file, and waits until that is deleted.
 */
public final class TurnstileAgent implements LogEventFactory {
  private static final Pattern OF_A_JOB = Pattern.compile("Job \\S+ (begins|ends|skips): (.+)");
  private static final Pattern OF_A_CLEANUP =
      Pattern.compile("Cleanup (?:ends|(forgets|deletes (?:HBase table|flat table|\\w+))).*");
  private static final ThreadLocal<String> CLEANUP_STEP = new ThreadLocal<>();
  private static Path held;

  public static void premain(String file) {
    held = Path.of(file);
    System.setProperty("log4j2.logEventFactory", TurnstileAgent.class.getName());
  }

  @Override
  public LogEvent createEvent(
      String logger,
      Marker marker,
      String caller,
      Level level,
      Message message,
      List<Property> properties,
      Throwable thrown) {
    if (Files.isDirectory(held.getParent())) {
      holdAt(message.getFormattedMessage());
    }
    return DefaultLogEventFactory.getInstance()
        .createEvent(logger, marker, caller, level, message, properties, thrown);
  }

  private static void holdAt(String line) {
    Matcher job = OF_A_JOB.matcher(line);
    Matcher cleanup = OF_A_CLEANUP.matcher(line);
    if (job.matches()) {
      hold(job.group(1), job.group(2));
    } else if (cleanup.matches()) {
      // Each of its lines also ends the step before.
      if (CLEANUP_STEP.get() != null) {
        hold("ends", CLEANUP_STEP.get());
      }
      CLEANUP_STEP.set(cleanup.group(1));
      if (CLEANUP_STEP.get() != null) {
        hold("begins", CLEANUP_STEP.get());
      }
    }
  }

  private static void hold(String event, String step) {
    // Writing a file must not use up an interrupt.
    boolean interrupted = Thread.interrupted();
    try {
      Path draft = Files.writeString(held.resolveSibling("draft"), event + " " + step);
      Files.move(draft, held, StandardCopyOption.ATOMIC_MOVE);
      while (Files.exists(held)) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
