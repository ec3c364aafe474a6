package io.kylinmr.catalog.reader;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ColumnScope;
import java.util.ArrayList;
import java.util.List;

/** Reads which rows a cube keeps. */
final class KeptRowsReader {
  private static final int MAX_COLUMNS = 10_000;

  private final Node keep;
  private final Node sort;
  private final boolean keepsAll;
  private final List<ColumnRef> listed;
  private final List<ColumnRef> sortedBy;

  KeptRowsReader(Node root, ColumnScope scope) {
    keep = root.get("keep_rows");
    sort = root.get("sort_rows_by");
    keepsAll = keepsAll(root);
    listed = keep.isList() ? columnsOf(keep.nonEmptyList(MAX_COLUMNS), scope) : List.of();
    sortedBy = columnsOf(sort.list(), scope);
    if (keep.isPresent() && !keep.isList() && !keepsAll && !isText(keep, "false")) {
      keep.error("This must be true, false or a list of columns, such as [\"PRICE\"].");
    }
  }

  static boolean keepsAll(Node root) {
    return isText(root.get("keep_rows"), "true");
  }

  private static boolean isText(Node node, String text) {
    return node.isValue() && node.text().filter(text::equalsIgnoreCase).isPresent();
  }

  private static List<ColumnRef> columnsOf(List<Node> nodes, ColumnScope scope) {
    return nodes.stream().flatMap(node -> scope.column(node).stream()).toList();
  }

  /** With {@code true}, that is only what the cube names. The rest is its project's to add. */
  CubeDefinition addTo(CubeDefinition cube) {
    if (!keepsAll && listed.isEmpty() && cube.rawColumns().isEmpty()) {
      if (!sortedBy.isEmpty()) {
        sort.note("This has no effect, since the cube keeps no rows.");
      }
      return cube;
    }
    List<ColumnRef> asked = new ArrayList<>(listed);
    if (keepsAll) {
      cube.model().joins().forEach(join -> asked.addAll(join.foreignKey()));
    }
    KeptRows unsorted = KeptRows.of(cube, asked, List.of());
    KeptRows kept = KeptRows.of(cube, asked, sortedBy);
    for (ColumnRef column : sortedBy) {
      if (kept.fromSnapshots().contains(column)) {
        sort.error(
            "%s is found through its foreign key, so the rows do not have it. Sort by that key, or make it a dimension.",
            column);
      } else if (!keepsAll && !unsorted.columns().contains(column)) {
        sort.error("%s is not kept. Add it to keep_rows.", column);
      }
    }
    return cube.keeping(kept);
  }
}
