package io.kylinmr.query.plan;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All that one cube's definition would need for a query, as the definition spells it. */
final class Lacks {
  static final Comparator<Lacks> FEWEST_FIRST =
      Comparator.comparingInt((Lacks lacks) -> lacks.dimensions.size())
          .thenComparingInt(lacks -> lacks.measures.size());

  final Set<String> dimensions = new LinkedHashSet<>();
  final Set<String> measures = new LinkedHashSet<>();

  /** Whether keeping rows, as it does not yet, would do instead. */
  boolean rows;

  /** Where it keeps some of their columns, the others that would do instead. */
  final Set<String> rowColumns = new LinkedHashSet<>();

  boolean isEmpty() {
    return dimensions.isEmpty() && measures.isEmpty();
  }

  void addAll(Lacks other) {
    dimensions.addAll(other.dimensions);
    measures.addAll(other.measures);
    rows |= other.rows;
    rowColumns.addAll(other.rowColumns);
  }

  /** Continues a sentence that starts with the cube's name. */
  String describe() {
    List<String> parts = new ArrayList<>();
    if (!dimensions.isEmpty()) {
      parts.add("no dimension " + String.join(", ", dimensions));
    }
    if (!measures.isEmpty()) {
      parts.add("no measure " + String.join(", ", measures));
    }
    return "has " + String.join(" and ", parts);
  }

  /** A sentence whose JSON can be pasted into the definition. */
  String cure(String cube) {
    List<String> fields = new ArrayList<>();
    if (!dimensions.isEmpty()) {
      fields.add(field("dimensions", dimensions));
    }
    if (!measures.isEmpty()) {
      fields.add(field("measures", measures));
    }
    String instead =
        rows
            ? " Or add \"keep_rows\": true, to answer all such queries from the rows."
            : rowColumns.isEmpty()
                ? ""
                : " Or add %s; where that is true, publish those columns in the model."
                    .formatted(field("keep_rows", rowColumns));
    return "Add %s to the definition of %s, apply it, and run `optimize %2$s`.%3$s"
        .formatted(String.join(" and ", fields), cube, instead);
  }

  private static String field(String name, Set<String> values) {
    return values.stream()
        .map(value -> new TextNode(value).toString())
        .collect(joining(", ", "\"" + name + "\": [", "]"));
  }
}
