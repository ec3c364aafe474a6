package io.kylinmr.engine.spark.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Optional;

/** A line of the driver's standard output. A mark tells it from what Spark's scripts print. */
public record Reply(Kind kind, String text) {
  private static final String MARK = "kylinmr-reply ";

  /** What has happened, and so what the text is. */
  public enum Kind {
    /** The application's id. */
    STARTED,
    /** Of one attempt: whether it mapped, whether it succeeded, when it began, and its millis. */
    TASK_ENDED,
    /** The report of an attempt whose work counts. */
    REPORT,
    /** Every report has been sent. */
    SUCCEEDED,
    /** A stack trace. */
    FAILED
  }

  void send() {
    System.out.println(
        MARK + kind + " " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
    System.out.flush();
  }

  /** Empty for any other line. */
  public static Optional<Reply> parse(String line) {
    int mark = line.indexOf(MARK);
    if (mark < 0) {
      return Optional.empty();
    }
    String[] words = line.substring(mark + MARK.length()).split(" ", 2);
    return Optional.of(
        new Reply(Kind.valueOf(words[0]), new String(Base64.getDecoder().decode(words[1]), UTF_8)));
  }
}
