package io.kylinmr.cli.output;

import io.kylinmr.api.BadMessagesResponse;
import io.kylinmr.api.StreamResponse;
import java.util.ArrayList;
import java.util.List;

/** A live stream's status, as people read it. */
public final class StreamView {
  private StreamView() {}

  public static Rows rows(StreamResponse stream) {
    Rows rows =
        new Rows(
            "cube",
            "state",
            "lag_offsets",
            "lag_millis",
            "tail_messages",
            "tail_bytes",
            "bad_messages",
            "job",
            "problem");
    rows.add(
        stream.cube(),
        stream.state(),
        stream.lagOffsets(),
        stream.lagMillis(),
        stream.tailMessages(),
        stream.tailBytes(),
        stream.badMessages(),
        stream.job(),
        stream.problem());
    return rows;
  }

  public static String activity(StreamResponse stream) {
    return (stream.job() == null ? "Reading: " : "Building a segment: ")
        + Units.count(stream.lagOffsets(), "offset")
        + " behind";
  }

  public static List<String> lines(StreamResponse stream) {
    List<String> lines = new ArrayList<>();
    lines.add("The stream of %s is %s".formatted(stream.cube(), meaning(stream.state())));
    if (stream.problem() != null) {
      lines.add("  Problem:      " + stream.problem());
    }
    if (!stream.state().equals("off")) {
      lines.add(
          "  Lag:          %s, %s"
              .formatted(
                  Units.count(stream.lagOffsets(), "offset"), Units.duration(stream.lagMillis())));
      lines.add(
          "  In memory:    %s, %s"
              .formatted(
                  Units.count(stream.tailMessages(), "message"), Units.size(stream.tailBytes())));
    }
    if (stream.job() != null) {
      lines.add("  Next segment: job " + stream.job());
    }
    if (stream.badMessages() > 0) {
      lines.add(
          "  Bad messages: %s. For those in segments: kylin.sh bad-messages %s"
              .formatted(Units.count(stream.badMessages()), stream.cube()));
    }
    for (BadMessagesResponse.Message bad : stream.lastBad()) {
      lines.add(
          Terminal.harmless(
              "    Partition %d, offset %d: %s %s"
                  .formatted(bad.partition(), bad.offset(), bad.reason(), bad.excerpt())));
    }
    return lines;
  }

  private static String meaning(String state) {
    return switch (state) {
      case "starting" -> "starting. It is live once the cube has a segment, and has caught up.";
      case "recovering" -> "recovering. Queries wait until it has read its tail again.";
      case "slowed" -> "slowed. Its memory is full until the next segment is built.";
      case "halted" -> "halted. It goes on by itself once the problem is mended.";
      case "paused" -> "paused, until the cube is enabled.";
      case "stopping" -> "stopping. It is off once a last build has taken in its tail.";
      default -> state + ".";
    };
  }
}
