package io.kylinmr.query.sql;

import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;

/**
 * A subquery's rows for all outer rows at once. After its own columns, each row has a tag for each
 * of these arguments: the value for which the subquery gives that row.
 */
record TaggedRows(RelNode rel, List<OuterValue> arguments) {
  /** Without the tags. */
  int width() {
    return Rels.width(rel) - arguments.size();
  }

  List<RexNode> columns() {
    return Rels.columns(rel, 0, width());
  }

  List<RexNode> tags() {
    return Rels.columns(rel, width(), Rels.width(rel));
  }

  RexNode tag(OuterValue argument) {
    return Rels.column(rel, width() + arguments.indexOf(argument));
  }

  /** Another node that ends in the same tags. */
  TaggedRows with(RelNode other) {
    return new TaggedRows(other, arguments);
  }

  /** These values, and then the tags. */
  TaggedRows project(List<RexNode> values) {
    return with(Rels.project(rel, Stream.concat(values.stream(), tags().stream()).toList()));
  }

  /** The expression with tags in place of arguments. Its windows then see one outer row's rows. */
  RexNode resolve(RexNode expression) {
    RexShuttle apart =
        new RexShuttle() {
          @Override
          public RexWindow visitWindow(RexWindow window) {
            return rel.getCluster()
                .getRexBuilder()
                .makeWindow(
                    Stream.concat(window.partitionKeys.stream(), tags().stream()).toList(),
                    window.orderKeys,
                    window.getLowerBound(),
                    window.getUpperBound(),
                    window.isRows(),
                    window.getExclude());
          }
        };
    return expression
        .accept(
            OuterValue.replacing(
                argument -> arguments.contains(argument) ? tag(argument) : argument))
        .accept(apart);
  }
}
