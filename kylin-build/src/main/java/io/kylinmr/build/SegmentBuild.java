package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.JobRequest;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a job that makes a segment is asked for. The cube is the job's subject.
 *
 * @param force whether it may replace segments with one that has lost too many of their rows
 * @param automatic whether it is a merge that nobody asked for
 * @param tailMessages how many messages a live tail has of exactly this extent; null if none has
 */
public record SegmentBuild(
    Operation.Kind kind,
    String segmentId,
    Extent extent,
    boolean force,
    boolean automatic,
    @Nullable Long tailMessages) {
  /** The job's parameter for {@link #tailMessages}. */
  public static final String TAIL_MESSAGES = "tail-messages";

  private static final Json<OffsetRange> OFFSETS = new Json<>("offsets", 1, OffsetRange.class);

  public SegmentBuild(
      Operation.Kind kind, String segmentId, Extent extent, boolean force, boolean automatic) {
    this(kind, segmentId, extent, force, automatic, null);
  }

  public static SegmentBuild from(JobRequest request) {
    Map<String, String> given = request.parameters();
    return new SegmentBuild(
        Operation.Kind.valueOf(request.type()),
        requireNonNull(given.get("segment")),
        extentOf(request),
        Boolean.parseBoolean(given.get("force")),
        Boolean.parseBoolean(given.get("automatic")),
        given.containsKey(TAIL_MESSAGES) ? Long.valueOf(given.get(TAIL_MESSAGES)) : null);
  }

  private static Extent extentOf(JobRequest request) {
    Map<String, String> given = request.parameters();
    if (given.containsKey("offsets")) {
      try {
        return OFFSETS.read(given.get("offsets"), "Job " + request.id());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return given.containsKey("extent")
        ? Untimed.valueOf(given.get("extent"))
        : Extent.ofBounds(
            Long.parseLong(requireNonNull(given.get("start"))),
            Long.parseLong(requireNonNull(given.get("end"))));
  }

  static JobRequest withSegment(JobRequest request, String segmentId) {
    return request.with(Map.of("segment", segmentId));
  }

  /** The same request, whose discarding does not hold auto-merge back. */
  public static JobRequest asIfAskedFor(JobRequest request) {
    return request.with(Map.of("automatic", "false"));
  }

  /** All but the kind, which is the job's type. */
  public Map<String, String> toParameters() {
    Map<String, String> parameters =
        new TreeMap<>(
            Map.of(
                "segment", segmentId,
                "start", Long.toString(extent.bounds().start()),
                "end", Long.toString(extent.bounds().end()),
                "force", Boolean.toString(force),
                "automatic", Boolean.toString(automatic)));
    if (extent instanceof Untimed untimed) {
      parameters.put("extent", untimed.name());
    } else if (extent instanceof OffsetRange offsets) {
      parameters.put("offsets", OFFSETS.write(offsets));
    }
    if (tailMessages != null) {
      parameters.put(TAIL_MESSAGES, tailMessages.toString());
    }
    return parameters;
  }
}
