package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.QueryPart;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes the measures that queries want as a cube_desc has them. */
public final class MeasureText {
  private static final Set<Measure.Kind> FROM_A_DIMENSION =
      Set.of(
          Measure.Kind.COUNT,
          Measure.Kind.SUM,
          Measure.Kind.MIN,
          Measure.Kind.MAX,
          Measure.Kind.EXACT_COUNT_DISTINCT);

  private static final Pattern NOT_A_WORD = Pattern.compile("(?U)\\W+");
  private static final int MAX_NAME = 60;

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
    String words = NOT_A_WORD.matcher(measure.column().name()).replaceAll("_");
    String name =
        functionOf(measure)
            + "_"
            + CharMatcher.is('_').trimFrom(Ascii.truncate(words, MAX_NAME, ""));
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
