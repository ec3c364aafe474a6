package io.kylinmr.cube.segment;

/**
 * What a segment of a stream has from its offsets.
 *
 * @param bad the messages that could not be read, and so gave no row
 * @param lost the offsets that the stream had dropped, or the shown messages that it had compacted,
 *     where the build was forced to go on
 * @param reused the offsets before its own that counted as read when a partition was cut back, and
 *     whose new messages the build was forced to pass by
 */
public record Messages(EventTimes times, long bad, long lost, long reused) {
  public static final Messages NONE = new Messages(EventTimes.NONE, 0, 0);

  public Messages(EventTimes times, long bad, long lost) {
    this(times, bad, lost, 0);
  }

  public Messages plus(Messages other) {
    return new Messages(
        times.plus(other.times), bad + other.bad, lost + other.lost, reused + other.reused);
  }
}
