package io.kylinmr.cube.segment;

/**
 * What a segment of a stream has from its offsets.
 *
 * @param bad the messages that could not be read, and so gave no row
 * @param lost the offsets that the stream had dropped, where the build was forced to go on
 */
public record Messages(EventTimes times, long bad, long lost) {
  public static final Messages NONE = new Messages(EventTimes.NONE, 0, 0);

  public Messages plus(Messages other) {
    return new Messages(times.plus(other.times), bad + other.bad, lost + other.lost);
  }
}
