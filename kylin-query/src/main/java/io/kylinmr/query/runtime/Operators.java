package io.kylinmr.query.runtime;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rex;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.impl.AggregateFunctionImpl;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.Optionality;

/** The {@link Builtins} as operators. Plans use them; SQL cannot name them. */
public final class Operators {
  private static final SqlReturnTypeInference STATE =
      ReturnTypes.explicit(SqlTypeName.ANY).andThen(SqlTypeTransforms.FORCE_NULLABLE);

  public static final SqlAggFunction MERGE = aggregate("MERGE", Builtins.Merge.class, STATE);
  public static final SqlAggFunction COUNT_DISTINCT =
      aggregate("COUNT_DISTINCT", Builtins.CountDistinct.class, ReturnTypes.BIGINT);
  public static final SqlAggFunction DISTINCT_VALUES =
      aggregate("DISTINCT_VALUES", Builtins.DistinctValues.class, STATE);
  public static final SqlAggFunction SUM_DISTINCT =
      aggregate("SUM_DISTINCT", Builtins.SumDistinct.class, ReturnTypes.ARG0_FORCE_NULLABLE);
  public static final SqlAggFunction LISTING =
      aggregate("LISTING", Listing.class, ReturnTypes.VARCHAR_FORCE_NULLABLE);
  public static final SqlAggFunction MOMENTS =
      aggregate("MOMENTS", Moments.class, ReturnTypes.DOUBLE_FORCE_NULLABLE);
  public static final SqlAggFunction PERCENTILE =
      aggregate("PERCENTILE", Percentile.class, ReturnTypes.ARG0_FORCE_NULLABLE);
  private static final SqlOperator PAIR = scalar("pair", STATE);
  public static final SqlOperator DISTINCT_COUNT = scalar("distinctCount", ReturnTypes.BIGINT);
  public static final SqlOperator INTERSECT = scalar("intersect", STATE);
  public static final SqlOperator QUANTILE = scalar("quantile", ReturnTypes.DOUBLE_FORCE_NULLABLE);
  public static final SqlOperator VARIANCE = scalar("variance", ReturnTypes.DOUBLE_FORCE_NULLABLE);
  public static final SqlOperator TILE = scalar("tile", ReturnTypes.BIGINT);
  public static final SqlOperator SHARE = scalar("share", ReturnTypes.DOUBLE);
  public static final SqlOperator POSITION = scalar("position", ReturnTypes.DOUBLE);
  static final SqlOperator ONE_SCALE = scalar("oneScale", ReturnTypes.ARG0);
  static final SqlOperator ONE_ZERO = scalar("oneZero", ReturnTypes.ARG0);
  static final SqlOperator DECIMAL_TEXT = scalar("decimalText", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator DOUBLE_TEXT = scalar("doubleText", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator TIMESTAMP_TEXT = scalar("timestampText", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator INTERVAL_TEXT = scalar("intervalText", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator PLAIN_NUMBER = scalar("plainNumber", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator SHORT_NUMBER = scalar("shortNumber", ReturnTypes.VARCHAR_NULLABLE);
  static final SqlOperator RINT = scalar("rint", ReturnTypes.DOUBLE_NULLABLE);
  static final SqlOperator PLACES = scalar("places", ReturnTypes.INTEGER_NULLABLE);
  static final SqlOperator DIVIDE = scalar("divide", ReturnTypes.ARG0_FORCE_NULLABLE);
  static final SqlOperator APPEND = scalar("append", STATE);
  static final SqlOperator IS_AMONG = scalar("isAmong", ReturnTypes.BOOLEAN_FORCE_NULLABLE);
  static final SqlOperator VALUE_FOR = scalar("valueFor", STATE);

  private Operators() {}

  /** Several values as one, which is NULL if any of them is. */
  public static RexNode tuple(Rex rex, List<RexNode> values) {
    return values.stream().reduce((left, right) -> rex.call(PAIR, left, right)).orElseThrow();
  }

  /** What {@link #LISTING} takes after the arguments of a LISTAGG. */
  public static List<RexNode> restOfListing(Rex rex, List<RexNode> given, boolean distinct) {
    return given.size() == 1
        ? List.of(rex.builder().makeLiteral(","), rex.literal(distinct))
        : List.of(rex.literal(distinct));
  }

  private static SqlAggFunction aggregate(
      String name, Class<?> implementation, SqlReturnTypeInference result) {
    return new SqlUserDefinedAggFunction(
        new SqlIdentifier(name, SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        result,
        null,
        null,
        requireNonNull(AggregateFunctionImpl.create(implementation)),
        false,
        false,
        Optionality.FORBIDDEN);
  }

  private static SqlOperator scalar(String method, SqlReturnTypeInference result) {
    return scalar(Builtins.class, method, result);
  }

  static SqlOperator scalar(Class<?> owner, String method, SqlReturnTypeInference result) {
    return new SqlUserDefinedFunction(
        new SqlIdentifier(method, SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        result,
        null,
        null,
        requireNonNull(ScalarFunctionImpl.create(owner, method)));
  }
}
