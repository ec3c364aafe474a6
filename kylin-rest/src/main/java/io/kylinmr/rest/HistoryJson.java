package io.kylinmr.rest;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cube's operations, the oldest first. */
final class HistoryJson {
  private HistoryJson() {}

  static ArrayNode all(Cube cube, String project) {
    Map<Long, Long> undoneBy = cube.history().undoneBy();
    Set<String> stored =
        Stream.concat(cube.segments().stream(), cube.history().restorable().stream())
            .map(Segment::id)
            .collect(Collectors.toSet());
    return Api.array(
        cube.history().seenFrom(project).stream()
            .map(
                operation ->
                    json(operation, stored).put("undone_by", undoneBy.get(operation.id()))));
  }

  private static ObjectNode json(Operation operation, Set<String> stored) {
    Function<List<Segment.Ref>, ArrayNode> segments =
        refs ->
            Api.array(
                refs.stream()
                    .map(
                        ref ->
                            CubeJson.range(ref.extent())
                                .put("uuid", ref.id())
                                .put("stored", stored.contains(ref.id()))));
    ObjectNode json =
        Api.object()
            .put("id", operation.id())
            .put("operation", operation.kind().label())
            .put("user", operation.user())
            .put("time", operation.at());
    json.set("added", segments.apply(operation.added()));
    json.set("retired", segments.apply(operation.retired()));
    return json.set("undoes", Api.tree(operation.undoes()));
  }
}
