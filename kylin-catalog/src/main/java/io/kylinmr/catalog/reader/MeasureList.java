package io.kylinmr.catalog.reader;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.document.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * A cube's measures.
 *
 * @param declared how many were written; a row count may follow them
 * @param complete false if one could not be read
 */
record MeasureList(List<Measure> measures, int declared, boolean complete) {
  static MeasureList read(Node list, MeasureReader reader) {
    List<Node> nodes = list.required().list();
    List<Measure> measures = new ArrayList<>();
    Set<String> names = new HashSet<>();
    boolean counted = false;
    for (Node node : nodes) {
      Optional<String> name = node.get("name").text().map(text -> text.toUpperCase(Locale.ROOT));
      Measure measure =
          MeasureCall.read(node).flatMap(call -> reader.read(name, call)).orElse(null);
      if (measure == null) {
        continue;
      }
      if (!names.add(measure.name())) {
        node.error("Two measures are named %s. Remove or rename one.", measure.name());
      } else if (counted && measure.countsRows()) {
        node.error("An earlier measure already counts rows. Remove one of them.");
      }
      counted |= measure.countsRows();
      measures.add(measure);
    }
    int declared = measures.size();
    if (!counted) {
      String name = MeasureReader.ROW_COUNT;
      while (names.contains(name)) {
        name += "_";
      }
      measures.add(new Measure(name, Measure.Kind.COUNT, List.of(), 1L, List.of(), 0));
    }
    return new MeasureList(List.copyOf(measures), declared, declared == nodes.size());
  }
}
