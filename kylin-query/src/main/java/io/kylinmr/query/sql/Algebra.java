package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryLimitException;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * A validated query.
 *
 * @param rowType the columns as the query names them
 */
public record Algebra(RelNode rel, RelDataType rowType) {
  private static final int MAX_SELECTS = 1000;

  /** {@code constants} works out expressions that have no columns. */
  public static Algebra of(
      SqlNode query, ProjectSchema schema, SqlParser.Config dialect, RexExecutor constants) {
    if (!query.isA(SqlKind.QUERY)) {
      throw new InvalidInputException(
          "Only SELECT and EXPLAIN can be run, not %s.".formatted(query.getKind()));
    }
    SqlTypes types = new SqlTypes();
    CalciteCatalogReader tables = schema.reader(types, dialect.caseSensitive());
    SqlValidator validator =
        new Validator(
            tables,
            types,
            SqlValidator.Config.DEFAULT
                .withConformance(dialect.conformance())
                .withIdentifierExpansion(true));
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);

    planner.setExecutor(constants);
    SqlToRelConverter converter =
        new SqlToRelConverter(
            (rowType, sql, schemaPath, viewPath) -> {
              throw new IllegalStateException("A project has no views");
            },
            validator,
            tables,
            RelOptCluster.create(planner, new RexBuilder(types)),
            StandardConvertletTable.INSTANCE,
            SqlToRelConverter.config()
                // Merging projections misplaces the columns that a subquery refers to.
                .addRelBuilderConfigTransform(builder -> builder.withBloat(-1))
                .withExpand(false)
                .withInSubQueryThreshold(Integer.MAX_VALUE)) {
          private int selects;

          @Override
          protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard context) {
            return Conversions.convert(node, context);
          }

          /** Each use of a WITH is converted anew, so a short query can stand for a vast one. */
          @Override
          protected RelRoot convertQueryRecursive(
              SqlNode part, boolean top, @Nullable RelDataType target) {
            if (!part.isA(SqlKind.SET_QUERY) && ++selects > MAX_SELECTS) {
              throw new QueryLimitException(
                  "The query has more than %d SELECTs, counting each use of a WITH. Split it."
                      .formatted(MAX_SELECTS));
            }
            return super.convertQueryRecursive(part, top, target);
          }
        };
    try {
      RelRoot root = converter.convertQuery(validator.validate(query), false, true);
      return new Algebra(root.project(), root.validatedRowType);
    } catch (CalciteException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()), e);
    }
  }
}
