package io.kylinmr.query.plan;

import static java.util.stream.Collectors.joining;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.ValueRanges;
import io.kylinmr.query.sql.Algebra;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.config.Lex;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.util.ImmutableBitSet;

/** Holds a filtered model's cubes to the queries that imply its filter. */
public final class ModelFilters {
  /** Hive's quoting. */
  private static final SqlParser.Config HIVE =
      SqlParser.config()
          .withLex(Lex.BIG_QUERY)
          .withUnquotedCasing(Casing.TO_UPPER)
          .withQuotedCasing(Casing.TO_UPPER)
          .withCaseSensitive(false)
          .withConformance(SqlConformanceEnum.LENIENT);

  /** {@code conjuncts} are over {@code columns}. */
  private record Parsed(List<RexNode> conjuncts, List<ColumnRef> columns) {}

  private final Cache<Model, Optional<Parsed>> parsed =
      CacheBuilder.newBuilder().weakKeys().build();

  /**
   * Whether a query implies the filter, and its conditions less those that every row of the cube
   * meets.
   */
  record Beyond(boolean stated, List<RexNode> conditions) {}

  Beyond beyondFilter(Star star, Expressions constants) {
    Model model = star.model();
    if (model.filter().isEmpty()) {
      return new Beyond(true, star.conditions());
    }
    Optional<Parsed> filter =
        parsed.asMap().computeIfAbsent(model, same -> parse(model, constants));
    List<RexNode> held = new ArrayList<>();
    filter.ifPresent(
        known ->
            known.conjuncts().stream()
                .filter(
                    conjunct ->
                        JoinBlock.columnsOf(conjunct).asList().stream()
                            .allMatch(column -> star.indexOf(known.columns().get(column)) != null))
                .forEach(
                    conjunct ->
                        held.add(
                            JoinBlock.substitute(
                                conjunct,
                                column -> star.refTo(known.columns().get(column.getIndex()))))));
    boolean stated =
        filter.isPresent()
            && held.size() == filter.get().conjuncts().size()
            && held.stream().allMatch(conjunct -> implies(star.conditions(), conjunct, constants));
    if (!stated && !model.implicitFilter()) {
      throw new Lack(
          "holds only the rows where %s, %s, or give the model \"filter_implicit\": true"
              .formatted(
                  model.filter(),
                  filter.isPresent()
                      ? "so add that condition to the query"
                      : "which means something only to Hive, so put it in a view"));
    }
    return new Beyond(
        stated,
        star.conditions().stream()
            .filter(condition -> !implies(held, condition, constants))
            .toList());
  }

  private static boolean implies(List<RexNode> facts, RexNode claim, Expressions constants) {
    if (facts.contains(claim)) {
      return true;
    }
    ImmutableBitSet columns = JoinBlock.columnsOf(claim);
    ValueRanges wanted = columns.cardinality() == 1 ? ValueRanges.of(claim, constants) : null;
    return wanted == null
        ? excludesOpposite(facts, claim, constants)
        : rangesOf(facts, columns.nth(0), constants)
            .filter(known -> known.implies(wanted))
            .isPresent();
  }

  /**
   * For types that have no ranges. Calcite may have merged the stated filter with other conditions.
   */
  private static boolean excludesOpposite(
      List<RexNode> facts, RexNode claim, Expressions constants) {
    ImmutableBitSet columns = JoinBlock.columnsOf(claim);
    List<RexNode> related =
        facts.stream().filter(fact -> columns.contains(JoinBlock.columnsOf(fact))).toList();
    if (related.isEmpty()) {
      return false;
    }
    RexBuilder rex = new RexBuilder(new SqlTypes());
    RexSimplify simplifier = new RexSimplify(rex, RelOptPredicateList.EMPTY, constants);
    return Stream.of(SqlStdOperatorTable.NOT, SqlStdOperatorTable.IS_NULL)
        .map(
            opposite ->
                RexUtil.composeConjunction(
                    rex, Iterables.concat(related, List.of(rex.makeCall(opposite, claim)))))
        .allMatch(both -> simplifier.simplifyUnknownAsFalse(both).isAlwaysFalse());
  }

  /** What some conditions together say of one column. */
  static Optional<ValueRanges> rangesOf(
      List<RexNode> conditions, int column, Expressions constants) {
    return ValueRanges.allOf(
        conditions.stream()
            .filter(condition -> JoinBlock.columnsOf(condition).equals(ImmutableBitSet.of(column)))
            .flatMap(condition -> Stream.ofNullable(ValueRanges.of(condition, constants)))
            .toList());
  }

  /** Empty where Calcite cannot read the filter, or would give it another meaning than Hive did. */
  private static Optional<Parsed> parse(Model model, Expressions constants) {
    List<String> aliases =
        Stream.concat(Stream.of(model.factAlias()), model.joins().stream().map(Join::alias))
            .toList();
    String from =
        aliases.stream()
            .map(
                alias ->
                    "`%s`.`%s` `%s`"
                        .formatted(
                            model.table(alias).name().database(),
                            model.table(alias).name().name(),
                            alias))
            .collect(joining(", "));
    String text = model.filter();
    // Integers divide and backslashes escape differently; the others change from build to build.
    if (text.contains("\\")
        || Pattern.compile("(?i)/|\\$\\{|\\bcurrent_|\\blocaltime")
            .matcher(text.replaceAll("'[^'$]*'", ""))
            .find()) {
      return Optional.empty();
    }
    try {
      Algebra query =
          Algebra.of(
              SqlText.parse("SELECT 1 FROM " + from + " WHERE (" + text + "\n)", HIVE),
              new ProjectSchema(aliases.stream().map(model::table).distinct().toList()),
              HIVE,
              constants);
      JoinBlock block = JoinBlock.of(query.rel());
      List<ColumnRef> columns =
          aliases.stream()
              .flatMap(
                  alias ->
                      model.table(alias).columns().stream()
                          .map(column -> new ColumnRef(alias, column.name(), column.type())))
              .toList();
      return block.leaves().stream().allMatch(leaf -> leaf.table().isPresent())
          ? Optional.of(new Parsed(block.conditions(), columns))
          : Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }
}
