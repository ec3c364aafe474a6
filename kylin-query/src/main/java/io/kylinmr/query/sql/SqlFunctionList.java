package io.kylinmr.query.sql;

import static org.apache.calcite.sql.type.SqlTypeFamily.BOOLEAN;
import static org.apache.calcite.sql.type.SqlTypeFamily.CHARACTER;
import static org.apache.calcite.sql.type.SqlTypeFamily.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeFamily.NUMERIC;
import static org.apache.calcite.sql.type.SqlTypeFamily.TIMESTAMP;

import com.google.common.collect.Streams;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.syntax.Words;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.util.ChainedSqlOperatorTable;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a query may call. To add one that Calcite has, put it into one list here; one
 * that stands for other SQL goes into {@link Expansions}. Give it a line in the tests' {@code
 * functions.txt} or {@code aggregates.txt}, which are compared with DuckDB. It must reach no file
 * and no class.
 */
public final class SqlFunctionList {
  /** By their names in Calcite's table of standard SQL. */
  private static final String STANDARD =
      """
      ABS ACOS ASIN ATAN ATAN2 CBRT CEIL COS COT DEGREES EXP FLOOR LN LOG10 MOD PI POWER RADIANS
      RAND RAND_INTEGER ROUND SIGN SIN SQRT TAN TRUNCATE ASCII CHAR_LENGTH CHARACTER_LENGTH
      INITCAP LOWER OCTET_LENGTH OVERLAY POSITION REPLACE SUBSTRING TRIM UPPER CURRENT_DATE
      CURRENT_TIME CURRENT_TIMESTAMP DAYOFMONTH DAYOFWEEK DAYOFYEAR EXTRACT HOUR LAST_DAY
      LOCALTIME LOCALTIMESTAMP MINUTE MONTH QUARTER SECOND TIMESTAMPADD TIMESTAMPDIFF WEEK YEAR
      CAST COALESCE NULLIF

      ANY_VALUE APPROX_COUNT_DISTINCT ARG_MAX ARG_MIN AVG BIT_AND BIT_OR BIT_XOR COUNT COVAR_POP
      COVAR_SAMP EVERY GROUPING GROUPING_ID LISTAGG MAX MIN MODE REGR_COUNT REGR_SXX REGR_SYY SOME
      STDDEV STDDEV_POP STDDEV_SAMP SUM VAR_POP VAR_SAMP VARIANCE CUME_DIST DENSE_RANK FIRST_VALUE
      LAG LAST_VALUE LEAD NTH_VALUE NTILE PERCENT_RANK RANK ROW_NUMBER
      """;

  /** Kylin's aggregates, and functions from Calcite's libraries for other databases. */
  private static final List<SqlOperator> OTHERS =
      List.of(
          new CubeAggregate(
              "INTERSECT_COUNT",
              Measure.Kind.EXACT_COUNT_DISTINCT,
              ReturnTypes.BIGINT,
              OperandTypes.family(SqlTypeFamily.ANY, SqlTypeFamily.ANY, SqlTypeFamily.ARRAY)),
          ofDouble("PERCENTILE_APPROX", Measure.Kind.PERCENTILE, OperandTypes.NUMERIC_NUMERIC),
          ofDouble("PERCENTILE", Measure.Kind.PERCENTILE, OperandTypes.NUMERIC_NUMERIC),
          ofDouble(
              "STDDEV_SUM",
              Measure.Kind.STDDEV_SUM,
              OperandTypes.NUMERIC.or(OperandTypes.ANY_NUMERIC)),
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
          SqlLibraryOperators.DAYNAME,
          SqlLibraryOperators.MONTHNAME,
          SqlLibraryOperators.POW,
          SqlLibraryOperators.LOG2,
          SqlLibraryOperators.BOOL_AND,
          SqlLibraryOperators.BOOL_OR);

  /** Only {@link Expansions} call these. */
  private static final List<SqlOperator> INNER =
      List.of(
          inner("RINT", ReturnTypes.DOUBLE_NULLABLE, NUMERIC),
          inner("TO_CHAR_OF_TIME", ReturnTypes.VARCHAR_NULLABLE, TIMESTAMP, CHARACTER),
          inner("TO_TIMESTAMP_BY_TEMPLATE", ReturnTypes.TIMESTAMP_NULLABLE, CHARACTER, CHARACTER),
          inner("TO_CHAR_OF_NUMBER", ReturnTypes.VARCHAR_NULLABLE, NUMERIC, CHARACTER),
          inner(
              "LPAD_OR_RPAD", ReturnTypes.VARCHAR_NULLABLE, CHARACTER, INTEGER, CHARACTER, BOOLEAN),
          inner("REGEXP_MATCH", ReturnTypes.BOOLEAN_NULLABLE, CHARACTER, CHARACTER, CHARACTER),
          inner(
              "REGEXP_COUNT_FROM",
              ReturnTypes.INTEGER_NULLABLE,
              CHARACTER,
              CHARACTER,
              INTEGER,
              CHARACTER),
          inner(
              "REGEXP_SUBSTR_FROM",
              ReturnTypes.VARCHAR_FORCE_NULLABLE,
              CHARACTER,
              CHARACTER,
              INTEGER,
              INTEGER,
              CHARACTER,
              INTEGER),
          inner(
              "REGEXP_EXTRACT_GROUP",
              ReturnTypes.VARCHAR_FORCE_NULLABLE,
              CHARACTER,
              CHARACTER,
              INTEGER),
          inner(
              "REGEXP_REPLACE_WITH",
              ReturnTypes.VARCHAR_NULLABLE,
              CHARACTER,
              CHARACTER,
              CHARACTER,
              CHARACTER));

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

  /**
   * Where the validator looks functions up. {@link SqlAllowlist} keeps queries to {@link #names}.
   */
  static final SqlOperatorTable ALL =
      new ChainedSqlOperatorTable(
          List.of(
              SqlStdOperatorTable.instance(),
              SqlOperatorTables.of(OTHERS),
              SqlOperatorTables.of(INNER))) {
        @Override
        public void lookupOperatorOverloads(
            SqlIdentifier name,
            @Nullable SqlFunctionCategory category,
            SqlSyntax syntax,
            List<SqlOperator> found,
            SqlNameMatcher matcher) {
          // A dialect's rule for the case of names is not for functions.
          super.lookupOperatorOverloads(
              name, category, syntax, found, SqlNameMatchers.withCaseSensitive(false));
        }
      };

  private SqlFunctionList() {}

  public static Stream<String> names() {
    return Streams.concat(
        words(STANDARD),
        words(AggregateSpellings.NAMES),
        Statistic.OF_PAIRS.keySet().stream(),
        OTHERS.stream().map(SqlOperator::getName),
        Expansions.RULES.keySet().stream().filter(name -> name.matches("\\w+")));
  }

  static Stream<String> words(String text) {
    return Words.of(text).stream();
  }

  /** The kind of measure that alone can answer a function; null if plain rows can too. */
  public static Measure.@Nullable Kind measureOf(SqlAggFunction function) {
    return function instanceof CubeAggregate aggregate ? aggregate.measure : null;
  }

  private static SqlOperator inner(
      String name, SqlReturnTypeInference result, SqlTypeFamily... operands) {
    return SqlBasicFunction.create(name, result, OperandTypes.family(operands));
  }

  private static SqlOperator ofDouble(String name, Measure.Kind kind, SqlOperandTypeChecker in) {
    return new CubeAggregate(name, kind, ReturnTypes.DOUBLE_FORCE_NULLABLE, in);
  }

  /** An aggregate that only a cube's measure can answer. */
  private static final class CubeAggregate extends SqlAggFunction {
    private final Measure.Kind measure;

    CubeAggregate(
        String name,
        Measure.Kind measure,
        SqlReturnTypeInference result,
        SqlOperandTypeChecker operands) {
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
      this.measure = measure;
    }
  }
}
