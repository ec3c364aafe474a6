package io.kylinmr.query;

import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.sql.SqlTypes;
import java.sql.JDBCType;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Calcite's types as the JDBC driver can read them. */
final class ResultColumns {
  /** What Kylin reports for text of no declared length. */
  private static final int TEXT_LENGTH = 256;

  private ResultColumns() {}

  /** The answer to EXPLAIN, which is one column of text. */
  static QueryResult explanation(List<String> lines, boolean pushedDown) {
    return new QueryResult(
        List.of(of("PLAN", new SqlTypes().nullable(SqlTypeName.VARCHAR), false)),
        lines.stream().map(line -> Collections.<@Nullable String>singletonList(line)).toList(),
        List.of(),
        false,
        pushedDown);
  }

  static List<ResultColumn> of(RelDataType rowType, IntPredicate approximate) {
    return rowType.getFieldList().stream()
        .map(field -> of(field.getName(), field.getType(), approximate.test(field.getIndex())))
        .toList();
  }

  static ResultColumn of(String label, RelDataType type, boolean approximate) {
    JDBCType jdbc =
        switch (type.getSqlTypeName()) {
          case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, DATE, TIME, TIMESTAMP ->
              JDBCType.valueOf(type.getSqlTypeName().getJdbcOrdinal());
          case REAL, FLOAT, DOUBLE -> JDBCType.DOUBLE;
          default -> JDBCType.VARCHAR;
        };
    return new ResultColumn(
        label,
        jdbc,
        type.getPrecision() < 0 ? TEXT_LENGTH : type.getPrecision(),
        jdbc == JDBCType.DECIMAL ? type.getScale() : 0,
        type.isNullable(),
        approximate);
  }
}
