package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.SqlTypes;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.BuiltInMethod;

/**
 * A leaf whose rows are handed in when the plan runs. It knows only its number and its types, so
 * queries that differ in their filters share one compiled plan.
 */
public final class InputRel extends AbstractRelNode implements EnumerableRel {
  private final int number;

  public InputRel(RelOptCluster cluster, int number, List<RelDataType> types) {
    super(cluster, cluster.traitSetOf(EnumerableConvention.INSTANCE));
    this.number = number;
    rowType = ((SqlTypes) cluster.getTypeFactory()).row(types);
  }

  static String variableOf(int number) {
    return "input" + number;
  }

  public int number() {
    return number;
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return writer.item("number", number).item("types", getRowType().getFullTypeString());
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    // Calcite takes a row of one column to be that column's value.
    return implementor.result(
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY),
        Blocks.toBlock(
            Expressions.convert_(
                Expressions.call(
                    DataContext.ROOT,
                    BuiltInMethod.DATA_CONTEXT_GET.method,
                    Expressions.constant(variableOf(number))),
                Enumerable.class)));
  }
}
