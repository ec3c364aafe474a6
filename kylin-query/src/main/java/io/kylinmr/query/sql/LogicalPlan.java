package io.kylinmr.query.sql;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.query.syntax.Postgres;
import java.util.List;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlValidator;

/**
 * A validated query.
 *
 * @param rowType the columns as the query names them
 * @param tables the names of those that it reads, in order
 */
public record LogicalPlan(RelNode rel, RelDataType rowType, List<String> tables) {
  /** {@code constants} works out expressions that have no columns. */
  public static LogicalPlan of(
      SqlNode query, ProjectSchema schema, SqlParser.Config dialect, RexExecutor constants) {
    return of(query, schema, dialect, constants, Placeholders.none());
  }

  public static LogicalPlan of(
      SqlNode query,
      ProjectSchema schema,
      SqlParser.Config dialect,
      RexExecutor constants,
      Placeholders placeholders) {
    if (!query.isA(SqlKind.QUERY)) {
      throw Mistakes.at(
          query,
          Kind.NOT_SUPPORTED,
          "Only SELECT and EXPLAIN can be run, not %s."
              .formatted(query.getKind() == SqlKind.SET_OPTION ? "SET" : query.getKind()));
    }
    PostgresDialect postgres = Postgres.of(dialect);
    SqlNode meant = postgres == null ? query : PostgresMeanings.of(query, postgres);
    SqlAllowlist.check(meant);
    return convert(meant, schema, dialect, constants, placeholders);
  }

  private static LogicalPlan convert(
      SqlNode query,
      ProjectSchema schema,
      SqlParser.Config dialect,
      RexExecutor constants,
      Placeholders placeholders) {
    PostgresDialect postgres = Postgres.of(dialect);
    SqlTypes types = new SqlTypes();
    CalciteCatalogReader tables = schema.reader(types, dialect.caseSensitive(), postgres);
    Validator validator =
        new Validator(
            tables,
            types,
            SqlValidator.Config.DEFAULT
                .withConformance(dialect.conformance())
                .withIdentifierExpansion(true));
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    planner.setExecutor(constants);
    Converter converter =
        new Converter(
            validator, tables, RelOptCluster.create(planner, new RexBuilder(types)), placeholders);
    try {
      SqlNode valid = validator.validate(query);
      if (!validator.outerAggregates().isEmpty()) {
        return convert(
            validator.outerAggregates().movedOut(valid), schema, dialect, constants, placeholders);
      }
      RelRoot root = converter.convertQuery(valid, false, true);
      RelNode rel = root.project();
      RelDataType row = root.validatedRowType;
      return new LogicalPlan(
          rel,
          postgres == null ? row : PostgresColumns.labelled(row, valid, types),
          List.copyOf(SourceTable.namesIn(rel)));
    } catch (CalciteException e) {
      throw Mistakes.explain(e, query, schema.tables(), postgres != null);
    }
  }
}
