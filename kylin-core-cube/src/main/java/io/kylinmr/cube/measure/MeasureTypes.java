package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.function.Function;

/** Finds the implementation of each measure. */
public final class MeasureTypes {
  private MeasureTypes() {}

  /**
   * The implementation of a measure.
   *
   * @param flatColumns the columns of the batches that it will read
   * @param groupBy the key of the measure's grouping columns
   * @param dictionaries the segment's dictionary of each column that is counted exactly
   */
  public static MeasureType of(
      Measure measure,
      List<ColumnRef> flatColumns,
      KeySchema groupBy,
      Function<ColumnRef, DictionaryCodec> dictionaries) {
    Argument argument = Argument.of(measure, flatColumns);
    return switch (measure.kind()) {
      case COUNT -> new ExactType(measure.name(), argument, ExactType.Operation.COUNT);
      case SUM -> sum(measure, argument);
      case MIN -> new ExactType(measure.name(), argument, ExactType.Operation.MIN);
      case MAX -> new ExactType(measure.name(), argument, ExactType.Operation.MAX);
      case APPROXIMATE_COUNT_DISTINCT ->
          new HyperLogLogType(
              measure.columns().stream().map(flatColumns::indexOf).toList(), measure.size());
      case TOP_N ->
          new TopNType(groupBy, sum(measure, argument), measure.size() * TopNType.KEYS_PER_ANSWER);
      case EXACT_COUNT_DISTINCT ->
          new DistinctType(argument, dictionaries.apply(measure.columns().get(0)));
      case PERCENTILE -> PercentileType.of(argument, measure.size());
      case EXTENDED_COLUMN -> new ExtendedColumnType(argument);
      case RAW -> new RawType(argument);
      case STDDEV_SUM -> new VarianceType(argument);
    };
  }

  /**
   * The number of rows that some cells stand for, from the column of the measure that counts rows.
   */
  public static long countRows(MeasureColumn counts, int from, int to) {
    return ((ExactColumn) counts).total(from, to);
  }

  private static MeasureType sum(Measure measure, Argument argument) {
    return argument.type().isFloatingPoint()
        ? new DoubleSumType(argument)
        : new ExactType(measure.name(), argument, ExactType.Operation.SUM);
  }
}
