package io.kylinmr.query.sql;

import io.kylinmr.catalog.Restriction;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryLimitException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * The rows of a table that the rules leave. It is no TableScan, so code that does not know it
 * cannot take it for the whole table.
 */
public final class RestrictedScan extends AbstractRelNode {
  private final RelNode whole;
  private final Restriction restriction;

  RestrictedScan(RelOptCluster cluster, Restriction restriction) {
    super(cluster, cluster.traitSetOf(Convention.NONE));
    this.restriction = restriction;
    whole = SourceTable.scan(cluster, restriction.table());
  }

  /** The scan of all its rows, which has the same columns. */
  public RelNode whole() {
    return whole;
  }

  public Restriction restriction() {
    return restriction;
  }

  /** The table's own conditions, over its columns. */
  public List<RexNode> conditions() {
    Rex rex = Rex.of(this);
    List<RexNode> all = new ArrayList<>();
    for (List<String> alternatives : restriction.conditions()) {
      all.addAll(rex.conjuncts(rex.or(alternatives.stream().map(this::condition).toList())));
    }
    return all;
  }

  private RexNode condition(String text) {
    try {
      return RowRules.conditionOf(
              restriction.table(),
              restriction.computed(),
              text,
              getCluster().getPlanner().getExecutor())
          .test();
    } catch (QueryLimitException e) {
      throw e;
    } catch (InvalidInputException e) {
      // The cause may name a hidden column.
      throw new InvalidInputException(
          "A rule for you no longer fits the types of its columns. Ask a server admin to replace it; `rule list` shows which.");
    }
  }

  public RestrictedScan targetOf(Restriction.Link link) {
    return new RestrictedScan(getCluster(), link.target());
  }

  /** The visible rows' keys, each once. */
  public RelNode distinct(List<String> key) {
    return Rels.distinct(this, key.stream().map(name -> Rels.column(this, indexOf(name))).toList());
  }

  public int indexOf(String column) {
    return getRowType().getFieldNames().indexOf(column);
  }

  /** The same rows in plain algebra, which does not trust a lookup's keys to be unique. */
  RelNode expand() {
    RelNode rows = Rels.filter(whole, conditions());
    for (Restriction.Link link : restriction.links()) {
      RelNode keys = RowRules.expand(targetOf(link).distinct(link.primaryKey()));
      List<RexNode> on = new ArrayList<>();
      for (String column : link.foreignKey()) {
        RexNode key = RexUtil.shift(Rels.column(keys, on.size()), Rels.width(whole));
        on.add(Rex.of(this).keysEqual(Rels.column(whole, indexOf(column)), key));
      }
      rows = Rels.project(Rels.join(rows, keys, JoinRelType.INNER, on), Rels.columns(whole));
    }
    return rows;
  }

  @Override
  protected RelDataType deriveRowType() {
    return whole.getRowType();
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("table", restriction.table().name());
  }
}
