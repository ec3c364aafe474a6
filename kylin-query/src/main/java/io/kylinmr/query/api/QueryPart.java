package io.kylinmr.query.api;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A part of a query that one cube would answer: some joined tables, and any aggregate of them. */
public interface QueryPart {
  /** One use of a table. It is {@code optional} on the outer side of a left join. */
  record Use(Table table, boolean optional) {}

  /** Two columns that must be equal, each of the use at that place in {@link #uses}. */
  record Equality(int leftUse, String leftColumn, int rightUse, String rightColumn) {}

  /** A measure over one column, which may be an expression. */
  record Wanted(Measure.Kind kind, ColumnRef column) {}

  /**
   * What a cube of some model must have.
   *
   * @param filtered those of the dimensions that have a condition of their own
   * @param columns all that it reads of the model's tables, besides the keys of the model's joins
   * @param singleRows whether it lists rows, or has an aggregate that must see each of them
   * @param rest the part's tables that the model does not join, which are read separately
   */
  record Needs(
      Set<ColumnRef> dimensions,
      Set<ColumnRef> filtered,
      Set<Wanted> measures,
      Set<ColumnRef> columns,
      boolean singleRows,
      List<QueryPart> rest) {}

  /** What is known of the data. It decides where either of two columns could be the dimension. */
  interface Traits {
    double cardinality(ColumnRef column);

    boolean hasNulls(ColumnRef column);
  }

  List<Use> uses();

  List<Equality> equalities();

  /** Each of its tables, as it is read where no model joins it. */
  List<QueryPart> tables();

  /** Empty if the part does not have the model's fact table, or only as an optional one. */
  Optional<Needs> needs(Model model, Traits traits);

  /**
   * The dimensions that the planner would read of a cube, supposing that no join loses rows and no
   * measured column has NULLs.
   *
   * @throws UnanswerableException with what the cube lacks
   */
  Set<ColumnRef> dimensionsRead(CubeDefinition cube);
}
