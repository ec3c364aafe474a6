package io.kylinmr.imports;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spots a spreadsheet's rows of totals, which would double every sum. */
final class TotalRowCheck {
  private static final Pattern LABEL =
      Pattern.compile(
          "(?iu)(.* |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|ergebnis|итого|合计|总计|合計)(\\h?:| .*)?");
  private static final double ROUNDING = 1e-9;

  private final SourceFile file;
  private final double[] sums;
  private List<Cell> lastCells = List.of();
  private final double[] last;

  TotalRowCheck(SourceFile file, int columns) {
    this.file = file;
    sums = new double[columns];
    last = new double[columns];
  }

  /** Refuses a subtotal, all of whose numbers are the sums of the rows above. */
  void add(List<Cell> cells, List<@Nullable Object> values) {
    lastCells = cells;
    boolean allAdd = true;
    for (int i = 0; i < sums.length; i++) {
      sums[i] += last[i];
      last[i] = values.get(i) instanceof Number number ? number.doubleValue() : 0;
      allAdd = allAdd && (last[i] == 0 || adds(i));
    }
    if (allAdd) {
      checkLastRow();
    }
  }

  private boolean adds(int column) {
    return Math.abs(sums[column] - last[column]) < ROUNDING * Math.abs(last[column]);
  }

  /** Refuses the latest row if it is labelled as a total, and holds the sum of a column. */
  void checkLastRow() {
    boolean adds = IntStream.range(0, sums.length).anyMatch(this::adds);
    for (Cell cell : lastCells) {
      if (adds && LABEL.matcher(cell.text().strip()).matches()) {
        throw file.error(
            cell, "adds up the rows above. Remove the line or, if it is data, move it to the top.");
      }
    }
  }
}
