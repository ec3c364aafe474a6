package io.kylinmr.cube.rows;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What is saved of each flat column. A column with a dictionary is saved as the numbers that one
 * mapper gave its values. The values themselves are saved only where something else reads them.
 *
 * <pre>
 * batch   = version, rows, for each numbered column its numbers, for each plain one its values
 * numbers = whether numbering starts afresh (flag), the new values, packed numbers (-1 for NULL)
 * values  = has NULLs (flag), [packed NULL flags], then packed low, [packed high], or each text
 * </pre>
 *
 * @param numbered places among the key columns
 * @param plain places among the flat columns
 */
record SavedColumns(List<Integer> numbered, List<Integer> plain) {
  static final int VERSION = 1;

  static SavedColumns of(CubeDefinition definition) {
    List<KeyColumn> keys = definition.keyColumns();
    Set<ColumnRef> plain = new HashSet<>();
    Set<ColumnRef> seen = new HashSet<>();
    List<Integer> numbered = new ArrayList<>();
    for (int key = 0; key < keys.size(); key++) {
      if (ColumnDomain.Form.of(keys.get(key)) != ColumnDomain.Form.DICTIONARY) {
        plain.add(keys.get(key).column());
      } else if (seen.add(keys.get(key).column())) {
        numbered.add(key);
      }
    }
    definition.measures().stream()
        .filter(measure -> measure.kind() != Measure.Kind.EXACT_COUNT_DISTINCT)
        .forEach(measure -> plain.addAll(measure.columns()));
    return new SavedColumns(
        numbered, plain.stream().map(definition.flatColumns()::indexOf).sorted().toList());
  }
}
