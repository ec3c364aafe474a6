package io.kylinmr.query.pushdown;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Rewrites the aggregates that Hive lacks, or would wrap round or round off. */
final class HiveAggregates {
  private static final Set<String> ALIKE =
      Set.of(
          "COUNT",
          "SUM",
          "AVG",
          "MIN",
          "MAX",
          "STDDEV_POP",
          "STDDEV_SAMP",
          "VAR_POP",
          "VAR_SAMP",
          "COVAR_POP",
          "COVAR_SAMP",
          "REGR_COUNT",
          "REGR_SXX",
          "REGR_SYY");

  private HiveAggregates() {}

  static Aggregate of(Aggregate node) {
    return node.copy(
        node.getTraitSet(),
        node.getInput(),
        node.getGroupSet(),
        node.getGroupSets(),
        node.getAggCallList().stream().map(HiveAggregates::of).toList());
  }

  private static AggregateCall of(AggregateCall call) {
    if (Set.of(SqlKind.GROUPING, SqlKind.SINGLE_VALUE, SqlKind.LITERAL_AGG)
        .contains(call.getAggregation().getKind())) {
      return call;
    }
    List<Integer> operands = new ArrayList<>(call.getArgList());
    String filtered = call.hasFilter() ? "IF(#" + operands.size() + ", %s, NULL)" : "%s";
    String values =
        operands.isEmpty()
            ? filtered.formatted("1")
            : IntStream.range(0, operands.size())
                .mapToObj(i -> filtered.formatted("#" + i))
                .collect(Collectors.joining(", "));
    if (call.hasFilter()) {
      operands.add(call.filterArg);
    }
    return call(sql(call, values), operands, call.getType(), call.getName());
  }

  /** A call that is written as a {@link Template}. */
  static AggregateCall call(
      String sql, List<Integer> operands, RelDataType type, @Nullable String name) {
    return AggregateCall.create(
        Template.aggregate(sql, type),
        false,
        false,
        false,
        List.of(),
        operands,
        -1,
        null,
        RelCollations.EMPTY,
        type,
        name);
  }

  private static String sql(AggregateCall call, String values) {
    String name =
        switch (call.getAggregation().getName()) {
          case "BOOL_AND", "EVERY", "ANY_VALUE" -> "MIN";
          case "BOOL_OR", "SOME" -> "MAX";
          case "STDDEV" -> "STDDEV_SAMP";
          case "VARIANCE" -> "VAR_SAMP";
          case "$SUM0" -> "SUM";
          default -> call.getAggregation().getName();
        };
    if (!ALIKE.contains(name) || call.distinctKeys != null) {
      throw Template.refusal(call.distinctKeys == null ? name : "WITHIN DISTINCT");
    }
    RelDataType type = call.getType();
    String distinct = call.isDistinct() ? "DISTINCT " : "";
    String sql = "%s(%s%s)".formatted(name, distinct, values);
    if (SqlTypeUtil.isCharacter(type)) {
      sql = HiveTextOrder.textOf("%s(%s)".formatted(name, HiveTextOrder.key(values)));
    } else if (SqlTypeUtil.isExactNumeric(type) && Set.of("SUM", "AVG").contains(name)) {
      String sum =
          "SUM(%s%s)"
              .formatted(
                  distinct, SqlTypeUtil.isIntType(type) ? HiveNumbers.shift(values, 0) : values);
      String count = "COUNT(%s%s)".formatted(distinct, values);
      String value = name.equals("SUM") ? sum : HiveNumbers.quotient(sum, count, 0, type);
      sql = HiveNumbers.orFail(HiveNumbers.cast(value, type), count + " = 0");
    }
    return call.getAggregation().getKind() == SqlKind.SUM0 ? "COALESCE(%s, 0)".formatted(sql) : sql;
  }
}
