package io.kylinmr.cube.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Turns the documents of earlier releases into today's. */
public final class Upgrades {
  private Upgrades() {}

  /** Version 2 knew only ranges, and forgot what had been deleted along with the operation. */
  static void cubeFrom2(ObjectNode cube) {
    cube.withObjectProperty("history").putArray("deleted_earlier");
    rangesToExtents(cube);
  }

  /** Version 3 knew no streams. */
  static void cubeFrom3(ObjectNode cube) {
    ObjectNode removed = cube.withObjectProperty("history").putObject("removed_earlier");
    removed.putArray("deleted");
    removed.putArray("expired");
  }

  /** Version 4 forgot where a stream began, and the times of what had been deleted from it. */
  static void cubeFrom4(ObjectNode cube) {
    ObjectNode history = cube.withObjectProperty("history").putNull("stream_start");
    history.withObjectProperty("removed_earlier").putArray("deleted_segments");
  }

  /** Version 1 knew only ranges, whose builds took whatever sorted between their bounds. */
  public static void sourcesFrom1(ObjectNode sources) {
    for (JsonNode stamp : sources.path("stamps")) {
      rangeToExtent(((ObjectNode) stamp).put("may_hold_undated", true));
    }
  }

  private static void rangesToExtents(JsonNode node) {
    node.forEach(Upgrades::rangesToExtents);
    if (node instanceof ObjectNode segment && segment.has("id") && segment.has("range")) {
      rangeToExtent(segment);
    }
  }

  private static void rangeToExtent(ObjectNode owner) {
    JsonNode range = owner.remove("range");
    boolean whole =
        range.path("start").asLong() == 0 && range.path("end").asLong() == Long.MAX_VALUE;
    owner.set("extent", whole ? owner.textNode("WHOLE") : range);
  }

  /** Version 3 had no tallies of a database. */
  public static void sourcesFrom3(ObjectNode sources) {
    sources.path("stamps").forEach(stamp -> ((ObjectNode) stamp).putArray("tallies"));
  }
}
