package io.kylinmr.query.sql;

import java.util.Set;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.util.Optionality;

/**
 * Where the validator finds functions: standard SQL's, Kylin's aggregates, and some that are known
 * to reach no file or class. {@link Vocabulary} says which a query may call.
 */
public final class SqlFunctionList {
  public static final SqlAggFunction INTERSECT_COUNT =
      new CubeAggregate(
          "INTERSECT_COUNT",
          ReturnTypes.BIGINT,
          OperandTypes.family(SqlTypeFamily.ANY, SqlTypeFamily.ANY, SqlTypeFamily.ARRAY));
  public static final SqlAggFunction PERCENTILE_APPROX =
      new CubeAggregate(
          "PERCENTILE_APPROX", ReturnTypes.DOUBLE_FORCE_NULLABLE, OperandTypes.NUMERIC_NUMERIC);
  public static final SqlAggFunction PERCENTILE =
      new CubeAggregate(
          "PERCENTILE", ReturnTypes.DOUBLE_FORCE_NULLABLE, OperandTypes.NUMERIC_NUMERIC);
  public static final SqlAggFunction STDDEV_SUM =
      new CubeAggregate("STDDEV_SUM", ReturnTypes.DOUBLE_FORCE_NULLABLE, OperandTypes.NUMERIC);

  public static final Set<SqlKind> VARIANCES =
      Set.of(
          SqlKind.VAR_POP,
          SqlKind.VAR_SAMP,
          SqlKind.STDDEV_POP,
          SqlKind.STDDEV_SAMP,
          SqlKind.COVAR_POP,
          SqlKind.COVAR_SAMP,
          SqlKind.REGR_SXX,
          SqlKind.REGR_SYY);

  static final SqlOperatorTable ALL =
      SqlOperatorTables.chain(
          SqlStdOperatorTable.instance(),
          SqlOperatorTables.of(
              INTERSECT_COUNT,
              PERCENTILE_APPROX,
              PERCENTILE,
              STDDEV_SUM,
              SqlLibraryOperators.CONCAT_FUNCTION,
              SqlLibraryOperators.CONCAT_WS,
              SqlLibraryOperators.LENGTH,
              SqlLibraryOperators.LEFT,
              SqlLibraryOperators.RIGHT,
              SqlLibraryOperators.LTRIM,
              SqlLibraryOperators.RTRIM,
              SqlLibraryOperators.REVERSE,
              SqlLibraryOperators.SUBSTR_ORACLE,
              SqlLibraryOperators.INSTR,
              SqlLibraryOperators.STRPOS,
              SqlLibraryOperators.STARTS_WITH,
              SqlLibraryOperators.ENDS_WITH,
              SqlLibraryOperators.SPLIT_PART,
              SqlLibraryOperators.NVL,
              SqlLibraryOperators.IFNULL,
              SqlLibraryOperators.IF,
              SqlLibraryOperators.GREATEST,
              SqlLibraryOperators.LEAST,
              SqlLibraryOperators.DATE_PART,
              SqlLibraryOperators.DAYNAME,
              SqlLibraryOperators.MONTHNAME,
              SqlLibraryOperators.POW,
              SqlLibraryOperators.LOG2,
              SqlLibraryOperators.BOOL_AND,
              SqlLibraryOperators.BOOL_OR));

  private SqlFunctionList() {}

  public static boolean needsMeasure(SqlAggFunction function) {
    return function instanceof CubeAggregate;
  }

  /** An aggregate that only a cube's measure can answer. */
  private static final class CubeAggregate extends SqlAggFunction {
    CubeAggregate(String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
      super(
          name,
          null,
          SqlKind.OTHER_FUNCTION,
          result,
          null,
          operands,
          SqlFunctionCategory.NUMERIC,
          false,
          false,
          Optionality.FORBIDDEN);
    }
  }
}
