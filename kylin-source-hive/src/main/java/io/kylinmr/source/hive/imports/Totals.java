package io.kylinmr.source.hive.imports;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spots a spreadsheet's row of totals, which would double every sum. */
final class Totals {
  private static final Pattern LABEL =
      Pattern.compile(
          "(?iu)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|итого|合计|总计|合計)\\h?:?");
  private static final double ROUNDING = 1e-9;

  private final double[] sums;
  private List<Cell> lastCells = List.of();
  private final double[] last;

  Totals(int columns) {
    sums = new double[columns];
    last = new double[columns];
  }

  void add(List<Cell> cells, List<@Nullable Object> values) {
    lastCells = cells;
    for (int i = 0; i < sums.length; i++) {
      sums[i] += last[i];
      last[i] = values.get(i) instanceof Number number ? number.doubleValue() : 0;
    }
  }

  /** Refuses a last row that is labelled as a total and holds the sum of a column. */
  void check(ImportFile file) {
    boolean adds =
        IntStream.range(0, sums.length)
            .anyMatch(i -> Math.abs(sums[i] - last[i]) < ROUNDING * Math.abs(last[i]));
    for (Cell cell : lastCells) {
      if (adds && LABEL.matcher(cell.text().strip()).matches()) {
        throw file.error(
            cell, "adds up the rows above. Remove the line or, if it is data, move it up.");
      }
    }
  }
}
