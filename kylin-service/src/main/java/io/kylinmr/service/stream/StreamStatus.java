package io.kylinmr.service.stream;

import io.kylinmr.cube.stored.BadMessage;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cube's stream, as this server has it.
 *
 * @param problem what holds it up, also where it still reads
 * @param lagOffsets how many the topic has past those in answers
 * @param lag for how long answers have lacked a message, or the broker has been silent
 * @param tailMessages those in memory that are in answers, bad ones too
 * @param job the one that is building the next segment
 * @param badMessages in the segments and the tail
 * @param lastBad the last few in the tail
 */
public record StreamStatus(
    String cube,
    State state,
    @Nullable String problem,
    long lagOffsets,
    Duration lag,
    long tailMessages,
    long tailBytes,
    @Nullable String job,
    long badMessages,
    List<BadMessage> lastBad) {
  /** What a stream is doing. */
  public enum State {
    OFF,
    /** The segments answer alone, until there is one and the tail has caught up. */
    STARTING,
    /** The tail is being read again, and queries wait or are refused. */
    RECOVERING,
    LIVE,
    /** The tail's memory is full, so reading waits for a hand-over. */
    SLOWED,
    /** It cannot read on. It keeps trying. */
    HALTED,
    /** The cube is disabled. */
    PAUSED,
    STOPPING
  }
}
