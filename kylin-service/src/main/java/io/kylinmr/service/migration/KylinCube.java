package io.kylinmr.service.migration;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.kylinmr.metadata.model.TimeRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields that are needed from one of Kylin's cube/ files, which can run to many megabytes.
 *
 * @param plannedCuboids set once Kylin's cube planner has chosen the cuboids
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record KylinCube(
    @Nullable String name,
    @Nullable String descriptor,
    @Nullable String status,
    @Nullable List<@Nullable Segment> segments,
    @JsonProperty("cuboid_bytes") @Nullable JsonNode plannedCuboids) {
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Segment(
      @Nullable String status,
      @JsonProperty("date_range_start") long start,
      @JsonProperty("date_range_end") long end) {}

  boolean hasSegments() {
    return segments != null && !segments.isEmpty();
  }

  boolean hasStatus(String wanted) {
    return wanted.equals(status);
  }

  boolean wasPruned() {
    return plannedCuboids != null && !plannedCuboids.isNull();
  }

  /** Leaves out segments that were still being built, as they had answered no query. */
  List<TimeRange> readyRanges() {
    List<TimeRange> ranges = new ArrayList<>();
    for (Segment segment : segments == null ? List.<Segment>of() : segments) {
      if (segment != null && "READY".equals(segment.status()) && segment.start() < segment.end()) {
        ranges.add(new TimeRange(segment.start(), segment.end()));
      }
    }
    return ranges;
  }

  /** The file without Kylin's state. */
  String definition() {
    return JsonNodeFactory.instance
            .objectNode()
            .put("name", name)
            .put("descriptor", descriptor)
            .toPrettyString()
        + "\n";
  }
}
