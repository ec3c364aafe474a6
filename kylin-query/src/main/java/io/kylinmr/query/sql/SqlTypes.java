package io.kylinmr.query.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.type.DataType;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Calcite's types, widened to what Hive's columns hold. Make one for each query. */
public final class SqlTypes extends JavaTypeFactoryImpl {
  private static final int DIGITS = DataType.MAX_DECIMAL_DIGITS;
  private static final int QUOTIENT_SCALE = 10;

  public SqlTypes() {
    super(new Rules());
  }

  /** Calcite calls this all the time as it validates and plans, and heeds no interrupt itself. */
  @Override
  public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    return super.createTypeWithNullability(type, nullable);
  }

  @Override
  public Charset getDefaultCharset() {
    return UTF_8;
  }

  /**
   * Where 38 digits cannot hold both, Calcite would round. This keeps the scale, and may overflow.
   * It is also the type of a sum, where a date with hours added is a timestamp.
   */
  @Override
  public @Nullable RelDataType leastRestrictive(List<RelDataType> types, SqlTypeMappingRule rule) {
    RelDataType common = super.leastRestrictive(types, rule);
    return common != null
            && SqlTypeUtil.isDate(common)
            && types.stream().anyMatch(SqlTypes::isFinerThanDays)
        ? of(SqlTypeName.TIMESTAMP, common.isNullable())
        : withEveryDecimalPlace(common, types);
  }

  private static boolean isFinerThanDays(RelDataType type) {
    return type.getFamily() == SqlTypeFamily.INTERVAL_DAY_TIME
        && type.getSqlTypeName() != SqlTypeName.INTERVAL_DAY;
  }

  @Nullable RelDataType withEveryDecimalPlace(
      @Nullable RelDataType common, List<RelDataType> types) {
    int scale =
        types.stream()
            .filter(SqlTypeUtil::isDecimal)
            .mapToInt(RelDataType::getScale)
            .max()
            .orElse(0);
    return common != null && SqlTypeUtil.isDecimal(common) && common.getScale() < scale
        ? createTypeWithNullability(
            createSqlType(SqlTypeName.DECIMAL, DIGITS, scale), common.isNullable())
        : common;
  }

  /** Text has no length, since Hive's may be longer than its definition says. */
  public RelDataType of(DataType type) {
    return nullable(
        switch (type.kind()) {
          case BOOLEAN -> createSqlType(SqlTypeName.BOOLEAN);
          case TINYINT -> createSqlType(SqlTypeName.TINYINT);
          case SMALLINT -> createSqlType(SqlTypeName.SMALLINT);
          case INTEGER -> createSqlType(SqlTypeName.INTEGER);
          case BIGINT -> createSqlType(SqlTypeName.BIGINT);
          case FLOAT -> createSqlType(SqlTypeName.REAL);
          case DOUBLE -> createSqlType(SqlTypeName.DOUBLE);
          case DECIMAL -> createSqlType(SqlTypeName.DECIMAL, type.precision(), type.scale());
          case CHAR, VARCHAR, TIME -> createSqlType(SqlTypeName.VARCHAR);
          case BINARY -> createSqlType(SqlTypeName.VARBINARY);
          case DATE -> createSqlType(SqlTypeName.DATE);
          case TIMESTAMP -> createSqlType(SqlTypeName.TIMESTAMP, 3);
        });
  }

  public RelDataType of(SqlTypeName name, boolean nullable) {
    return createTypeWithNullability(createSqlType(name), nullable);
  }

  /** A row type that generated code can use. */
  public RelDataType row(List<RelDataType> types) {
    return createStructType(types, safeNames(types.size()));
  }

  /** Column names become Java identifiers in generated code, so none may be the user's. */
  static List<String> safeNames(int count) {
    return IntStream.range(0, count).mapToObj(i -> "c" + i).toList();
  }

  public RelDataType nullable(SqlTypeName name) {
    return nullable(createSqlType(name));
  }

  public RelDataType nullable(RelDataType type) {
    return createTypeWithNullability(type, true);
  }

  /** The type in which values of this one are added up: it cannot wrap round. */
  public RelDataType total(RelDataType type) {
    return SqlTypeUtil.isApproximateNumeric(type)
        ? nullable(SqlTypeName.DOUBLE)
        : nullable(createSqlType(SqlTypeName.DECIMAL, DIGITS, Math.max(0, type.getScale())));
  }

  private static final class Rules extends RelDataTypeSystemImpl {
    @Override
    public int getMaxPrecision(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? DIGITS : super.getMaxPrecision(name);
    }

    @Override
    public int getMaxScale(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? DIGITS : super.getMaxScale(name);
    }

    @Override
    public int getDefaultPrecision(SqlTypeName name) {
      if (SqlTypeName.INTERVAL_TYPES.contains(name)) {
        // Calcite's two digits would refuse INTERVAL '100' DAY.
        return 9;
      }
      return name == SqlTypeName.TIMESTAMP ? 3 : super.getDefaultPrecision(name);
    }

    @Override
    public RoundingMode roundingMode() {
      return RoundingMode.HALF_UP;
    }

    @Override
    public boolean shouldConvertRaggedUnionTypesToVarying() {
      return true;
    }

    @Override
    public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
      if (!SqlTypeUtil.isNumeric(argument)) {
        return argument;
      }
      RelDataType sum =
          SqlTypeUtil.isDecimal(argument)
              ? types.createSqlType(SqlTypeName.DECIMAL, DIGITS, argument.getScale())
              : types.createSqlType(
                  SqlTypeUtil.isExactNumeric(argument) ? SqlTypeName.BIGINT : SqlTypeName.DOUBLE);
      // Calcite overlooks that the frame of an AVG's window may be empty.
      return types.createTypeWithNullability(sum, true);
    }

    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
      // This is the type of VAR_SAMP too, which is NULL for one row.
      return types.createTypeWithNullability(
          SqlTypeUtil.isDecimal(argument)
              ? quotient(types, argument)
              : types.createSqlType(SqlTypeName.DOUBLE),
          true);
    }

    @Override
    public RelDataType deriveCovarType(
        RelDataTypeFactory types, RelDataType left, RelDataType right) {
      return types.createTypeWithNullability(types.createSqlType(SqlTypeName.DOUBLE), true);
    }

    /** Calcite's own rule leaves the quotient of two sums hardly any scale. */
    @Override
    public @Nullable RelDataType deriveDecimalDivideType(
        RelDataTypeFactory types, RelDataType dividend, RelDataType divisor) {
      boolean decimal =
          SqlTypeUtil.isExactNumeric(dividend)
              && SqlTypeUtil.isExactNumeric(divisor)
              && (SqlTypeUtil.isDecimal(dividend) || SqlTypeUtil.isDecimal(divisor));
      return decimal ? quotient(types, dividend) : null;
    }

    private static RelDataType quotient(RelDataTypeFactory types, RelDataType dividend) {
      return types.createSqlType(
          SqlTypeName.DECIMAL, DIGITS, Math.max(QUOTIENT_SCALE, dividend.getScale()));
    }
  }
}
