package io.kylinmr.cube.tail;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives queries each cube's stored segments and its live tail, as one whole. */
@FunctionalInterface
public interface Tails {
  /**
   * A cube at one moment.
   *
   * @param tail the messages from exactly the end of the state's segments
   * @param live whether the tail keeps up with the stream
   * @param refusal why the cube must not answer now, where its tail lacks messages that an earlier
   *     answer may have had
   */
  record Reading(Cube state, List<TailSegment> tail, boolean live, @Nullable String refusal) {
    public static Reading withoutTail(Cube state) {
      return new Reading(state, List.of(), false, null);
    }
  }

  /** May wait a few seconds for a tail that is being read again. */
  Reading read(String cube, Lease lease) throws IOException;

  static Tails none() {
    return (cube, lease) -> Reading.withoutTail(lease.get(cube));
  }
}
