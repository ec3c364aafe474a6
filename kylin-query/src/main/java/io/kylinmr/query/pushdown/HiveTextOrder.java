package io.kylinmr.query.pushdown;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Makes Hive order text by UTF-16 code units, as a cube does. Its own order, by UTF-8 bytes, puts
 * emoji after U+E000 to U+FFFF. So it is given each text's code units in hexadecimal, as a key.
 */
final class HiveTextOrder {
  private static final Set<SqlKind> INEQUALITIES =
      Set.of(
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  private HiveTextOrder() {}

  static String key(String text) {
    return "HEX(ENCODE(CAST(%s AS STRING), 'UTF-16BE'))".formatted(text);
  }

  static String textOf(String key) {
    return "DECODE(UNHEX(%s), 'UTF-16BE')".formatted(key);
  }

  /** Any other type is its own key. */
  static RexNode key(RexNode value, Rex rex) {
    return isText(value) ? rex.call(value.getType(), Template.scalar(key("#0")), value) : value;
  }

  /**
   * Whether the call compares texts that the two orders may place differently. They agree about a
   * constant of lower characters, and Hive can skip partitions and stripes by such a comparison.
   */
  static boolean needsKeys(RexCall call) {
    return call.isA(INEQUALITIES)
        && call.getOperands().stream().allMatch(HiveTextOrder::isText)
        && call.getOperands().stream().noneMatch(HiveTextOrder::isLowConstant);
  }

  private static boolean isLowConstant(RexNode text) {
    return text instanceof RexLiteral literal
        && (literal.isNull()
            || requireNonNull(literal.getValueAs(String.class))
                .chars()
                .allMatch(unit -> unit < Character.MIN_SURROGATE));
  }

  static boolean isText(RexNode value) {
    return SqlTypeUtil.isCharacter(value.getType());
  }

  static RelNode of(Sort sort) {
    Rex rex = Rex.of(sort);
    List<RexNode> columns = Rels.columns(sort);
    List<RexNode> withKeys = new ArrayList<>(columns);
    List<RelFieldCollation> order = new ArrayList<>();
    for (RelFieldCollation field : sort.getCollation().getFieldCollations()) {
      RexNode column = columns.get(field.getFieldIndex());
      if (isText(column)) {
        order.add(field.withFieldIndex(withKeys.size()));
        withKeys.add(key(column, rex));
      } else {
        order.add(field);
      }
    }
    if (withKeys.equals(columns)) {
      return sort;
    }
    RelNode keyed = Rels.project(sort.getInput(), withKeys);
    return LogicalProject.create(
        LogicalSort.create(keyed, RelCollations.of(order), sort.offset, sort.fetch),
        List.of(),
        columns,
        sort.getRowType(),
        Set.of());
  }
}
