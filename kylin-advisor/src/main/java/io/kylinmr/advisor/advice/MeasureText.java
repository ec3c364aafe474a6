package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.QueryPart;
import java.util.Set;

/** Writes the measures that queries want as a cube_desc has them. */
public final class MeasureText {
  private static final Set<Measure.Kind> FROM_A_DIMENSION =
      Set.of(
          Measure.Kind.COUNT,
          Measure.Kind.SUM,
          Measure.Kind.MIN,
          Measure.Kind.MAX,
          Measure.Kind.EXACT_COUNT_DISTINCT);

  private MeasureText() {}

  /** Whether a query can have it by reading its column as a dimension instead. */
  public static boolean followsFromDimension(QueryPart.Wanted measure) {
    return FROM_A_DIMENSION.contains(measure.kind());
  }

  public static String of(QueryPart.Wanted measure) {
    return functionOf(measure) + "(" + measure.column() + ")";
  }

  /**
   * Appends it to a cube_desc's measures under a name that is not {@code taken}, and takes that.
   */
  public static String append(ArrayNode measures, QueryPart.Wanted measure, Set<String> taken) {
    String name = functionOf(measure) + "_" + measure.column().name();
    while (!taken.add(name)) {
      name += "_";
    }
    measures.addObject().put("name", name).put("function", of(measure));
    return name;
  }

  private static String functionOf(QueryPart.Wanted measure) {
    return switch (measure.kind()) {
      case EXACT_COUNT_DISTINCT -> "COUNT_DISTINCT";
      case PERCENTILE -> "PERCENTILE_APPROX";
      default -> measure.kind().name();
    };
  }
}
