package io.kylinmr.cube.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;

/**
 * A message of a stream that gave no row, because it could not be read.
 *
 * @param excerpt its beginning. Both texts are cut short, and have no control characters
 */
public record BadMessage(int partition, long offset, String reason, String excerpt) {
  /** How many a segment keeps. It counts them all. */
  public static final int MOST_KEPT = 10_000;

  private static final int MOST_CHARACTERS = 200;

  public BadMessage {
    reason = bounded(reason);
    excerpt = bounded(excerpt);
  }

  public static BadMessage of(int partition, long offset, String reason, byte[] message) {
    int bytes = Math.min(message.length, 4 * MOST_CHARACTERS);
    return new BadMessage(partition, offset, reason, new String(message, 0, bytes, UTF_8));
  }

  private static String bounded(String text) {
    StringBuilder start = new StringBuilder();
    text.codePoints()
        .limit(MOST_CHARACTERS)
        .map(point -> Character.getType(point) == Character.SURROGATE ? '?' : point)
        .forEach(start::appendCodePoint);
    return CharMatcher.javaIsoControl().replaceFrom(start, ' ');
  }
}
