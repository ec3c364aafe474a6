package io.kylinmr.cli.output;

import io.kylinmr.api.QueryResponse;
import io.kylinmr.api.QueryResponse.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The answer to a query, and what its reader must know about it. */
public final class AnswerView {
  private static final int RANGES_SHOWN = 3;

  private AnswerView() {}

  public static Rows rows(QueryResponse answer) {
    return Rows.ofTexts(
        answer.columnMetas().stream().map(Column::label).toList(), answer.results());
  }

  /** The ways in which the answer may differ from an exact one out of a complete cube. */
  public static List<String> notes(QueryResponse answer) {
    List<String> notes = new ArrayList<>();
    List<String> approximate =
        answer.columnMetas().stream().filter(Column::approximate).map(Column::label).toList();
    if (!approximate.isEmpty()) {
      notes.add("Approximate: %s.".formatted(String.join(", ", approximate)));
    } else if (answer.approximate()) {
      notes.add("Approximate: an estimate chose or ordered the rows.");
    }
    if (answer.pushDown()) {
      notes.add("Answered by Hive, because no cube could.");
    }
    Map<String, List<String>> gaps = new LinkedHashMap<>();
    for (QueryResponse.Gap gap : answer.unbuilt()) {
      gaps.computeIfAbsent(gap.cube(), cube -> new ArrayList<>()).add(gap.range());
    }
    gaps.forEach(
        (cube, ranges) ->
            notes.add("Not built in %s, so not counted: %s.".formatted(cube, first(ranges))));
    return notes;
  }

  public static String summary(QueryResponse answer) {
    return "%s in %s ms%s"
        .formatted(
            Units.count(answer.results().size(), "row"),
            Units.count(answer.durationMs()),
            answer.keptRows() ? ", from kept rows" : "");
  }

  private static String first(List<String> ranges) {
    return ranges.size() <= RANGES_SHOWN
        ? String.join("; ", ranges)
        : "%s; and %s more"
            .formatted(
                String.join("; ", ranges.subList(0, RANGES_SHOWN)), ranges.size() - RANGES_SHOWN);
  }
}
