package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinQuery.Output;
import io.kylinmr.query.scan.ColumnSource;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.scan.CubeScan.Rows;
import io.kylinmr.query.scan.IncompleteMeasureException;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Works out whether, and how best, one cube answers one join graph. */
final class CubeMatcher {
  /**
   * One way in which the cube answers.
   *
   * @param unstatedFilter whether the model leaves out rows that the query does not
   * @param scan whose conditions may have placeholders, and have no ranges yet
   * @param fieldColumns for each field of the scan, the graph's column that it is
   * @param conditions those that the scan does not test
   */
  record Match(
      StarJoin star,
      boolean unstatedFilter,
      CubeScan scan,
      List<Integer> fieldColumns,
      List<RexNode> conditions,
      Output output,
      Quality quality) {}

  /** The ways of answering, the best first. */
  enum Quality {
    EXACT_CELLS,
    /** A sketch that the query names, or TOP_N lists that must prove its first rows. */
    ASKED_ESTIMATE,
    SINGLE_ROWS,
    /** A sketch for an exact count, or TOP_N lists that do only while they have lost no key. */
    LAST_RESORT
  }

  private final PlanContext context;
  private final CubeView view;
  private final JoinQuery query;
  private final Rex rex;
  private final StarJoin star;
  private final List<Join> mustMatch;
  private final ModelFilters.Residual residual;
  private final List<CubeMismatch> mismatches = new ArrayList<>();
  private @Nullable Match best;
  private CubeScan.@Nullable Wanted wanted;

  /** Throws a {@link CubeMismatch} if the cube's rows are not the graph's. */
  CubeMatcher(PlanContext context, CubeView view, JoinQuery query) {
    this.context = context;
    this.view = view;
    this.query = query;
    rex = query.rex();
    star = view.star();
    mustMatch = star.checkJoins(view.premises());
    residual = view.premises().residualOf(star);
  }

  /** If no way will do, it throws the {@link CubeMismatch} that is the easiest to cure. */
  Match match() {
    if (query.aggregate() != null) {
      attempt(Quality.EXACT_CELLS, () -> match(Rows.CELLS, null));
      ScanColumns columns = new ScanColumns(view, query, false, null);
      residual.conditions().stream()
          .filter(condition -> columns.nullTested(condition) != null)
          .findFirst()
          .ifPresent(test -> attempt(Quality.EXACT_CELLS, () -> matchWhere(test, columns)));
    }
    attempt(Quality.SINGLE_ROWS, () -> match(Rows.SOURCE_ROWS, null));
    int ofCuboids = mismatches.size();
    boolean keepsRows = !view.cube().rowColumns().isEmpty();
    if (keepsRows) {
      attempt(Quality.SINGLE_ROWS, () -> match(Rows.KEPT_ROWS, null));
    }
    for (Measure top : view.measures(Measure.Kind.TOP_N).toList()) {
      if (query.aggregate() != null && !hasFailed(top)) {
        attempt(Quality.ASKED_ESTIMATE, () -> match(Rows.TOP_ENTRIES, top));
      }
    }
    if (best != null) {
      return best;
    }
    CubeMismatch nearest =
        Collections.min(mismatches.subList(0, ofCuboids), CubeMismatch.NEAREST_FIRST);
    Lacks lacks = nearest.lacks();
    if (lacks != null) {
      lacks.rows = !keepsRows;
      Lacks ofRows = keepsRows ? mismatches.get(ofCuboids).lacks() : null;
      lacks.rowColumns.addAll(ofRows == null ? Set.of() : ofRows.dimensions);
    }
    throw nearest;
  }

  private boolean hasFailed(Measure measure) {
    return context
        .failedMeasures()
        .contains(IncompleteMeasureException.nameOf(view.cube().name(), measure));
  }

  /** Tries a way, unless it could be no better than one that has been found. */
  private void attempt(Quality atBest, Supplier<Match> way) {
    try {
      if (best == null || atBest.compareTo(best.quality()) < 0) {
        Match match = way.get();
        best = best == null || match.quality().compareTo(best.quality()) < 0 ? match : best;
      }
    } catch (CubeMismatch mismatch) {
      mismatches.add(mismatch);
    } catch (UnanswerableException needsMeasure) {
      mismatches.add(new CubeMismatch("cannot answer: " + needsMeasure.getMessage()));
    }
  }

  private Match match(Rows rows, @Nullable Measure top) {
    return match(rows, top, new ScanColumns(view, query, rows == Rows.KEPT_ROWS, top), List.of());
  }

  /** A measured column's own measures tell of the rows where it is NULL, and of the others. */
  private Match matchWhere(RexNode nullTest, ScanColumns whole) {
    ScanColumns part =
        whole.where(requireNonNull(whole.nullTested(nullTest)), nullTest.isA(SqlKind.IS_NULL));
    RexNode hasRows = part.hasRows();
    if (query.graph().rules().contains(nullTest) && query.graph().holdsBack(hasRows)) {
      throw new CubeMismatch("cannot apply a rule before the query's other conditions");
    }
    return match(Rows.CELLS, null, part, List.of(hasRows));
  }

  private Match match(Rows rows, @Nullable Measure top, ScanColumns columns, List<RexNode> more) {
    List<RexNode> outputs = query.graph().outputs().stream().map(columns::withKnownNulls).toList();
    List<RexNode> joinedOn = JoinGraph.onConditions(star.others());
    List<RexNode> conditions =
        Stream.concat(
                mustMatch.stream()
                    .filter(join -> !columns.alwaysMatches(join))
                    .map(join -> matched(join, columns)),
                columns.regrouped(toTest(columns)).stream().map(columns::withKnownNulls))
            .filter(condition -> !condition.isAlwaysTrue())
            .toList();
    // Dimensions come first, since one that is lacking may make a measure needless.
    Aggregate aggregate = query.aggregate();
    if (aggregate != null) {
      aggregate.getGroupSet().forEach(key -> columns.needDimensions(outputs.get(key)));
    }
    Iterables.concat(conditions, joinedOn).forEach(columns::needDimensions);
    boolean singleRows = rows == Rows.SOURCE_ROWS || rows == Rows.KEPT_ROWS;
    Output output;
    boolean estimatesUnasked = false;
    if (aggregate == null || singleRows) {
      output = query.fromRows(outputs);
    } else {
      AggregatePlan plan = new AggregatePlan(aggregate, outputs, rex);
      CellAggregates cells = new CellAggregates(plan, columns, rex, context.expressions());
      output = plan.build(cells::rewrite);
      estimatesUnasked = cells.estimatesUnasked();
    }

    List<CubeScan.Condition> pushed = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>(more);
    Predicate<RexNode> mayComeFirst =
        mayComeFirst(conditions, Iterables.concat(output.values(), joinedOn), columns, rows);
    for (RexNode condition : conditions) {
      pushable(condition, columns, rows)
          .filter(any -> mayComeFirst.test(condition))
          .ifPresentOrElse(pushed::add, () -> rest.add(condition));
    }

    List<Integer> fieldColumns =
        new ArrayList<>(Rex.columnsOf(Iterables.concat(output.values(), rest, joinedOn)).asList());
    fieldColumns.removeIf(index -> columns.field(index) == null);

    if (fieldColumns.isEmpty()) {
      fieldColumns.add(((RexInputRef) columns.rowCount()).getIndex());
    }
    List<Field> fields =
        fieldColumns.stream().map(index -> requireNonNull(columns.field(index))).toList();
    if (fields.stream().flatMap(field -> field.source().measures()).anyMatch(this::hasFailed)) {
      throw new CubeMismatch("has an EXTENDED_COLUMN with several values");
    }
    // These two look at all that the scan lets through, so it must have applied any rules.
    boolean seesHidden =
        hasRulesElsewhere()
            || (!query.graph().rules().isEmpty() && !(rest.isEmpty() && star.others().isEmpty()));
    if (seesHidden
        && fields.stream().anyMatch(field -> field.source() instanceof ColumnSource.Extended)) {
      throw new CubeMismatch("cannot apply these conditions before it reads an EXTENDED_COLUMN");
    }
    CubeScan.Ranking ranking =
        top != null && !seesHidden && isTopQuery(top, columns, outputs, rest)
            ? ranking(outputs, rest, fieldColumns)
            : null;
    CubeScan scan =
        new CubeScan(
            rows,
            top != null ? top : columns.rowCounter(),
            fields,
            List.copyOf(pushed),
            ranking,
            rows == Rows.KEPT_ROWS ? wanted : null);
    if (rows == Rows.CELLS && wanted == null) {
      wanted = wantedBy(scan, columns);
    }
    columns.checkNothingLacks();
    Quality quality = singleRows ? Quality.SINGLE_ROWS : qualityOf(scan, estimatesUnasked);
    return new Match(star, !residual.stated(), scan, fieldColumns, rest, output, quality);
  }

  private static Quality qualityOf(CubeScan cells, boolean estimatesUnasked) {
    if (estimatesUnasked || (cells.rows() == Rows.TOP_ENTRIES && cells.ranking() == null)) {
      return Quality.LAST_RESORT;
    }
    return cells.usesSketch() ? Quality.ASKED_ESTIMATE : Quality.EXACT_CELLS;
  }

  /** Whether these tables are read apart from others that a rule joins them to. */
  private boolean hasRulesElsewhere() {
    JoinGraph graph = query.graph();
    return graph.rules().stream()
        .anyMatch(rule -> !graph.conditions().contains(rule) && !star.columnsIn(rule).isEmpty());
  }

  /**
   * Which conditions the scan may test. A timestamp that is too fine fails when it is read, and
   * that must not tell whether a hidden row has passed one of the query's own.
   */
  private Predicate<RexNode> mayComeFirst(
      List<RexNode> conditions, Iterable<RexNode> values, ScanColumns columns, Rows rows) {
    List<RexNode> rules = query.graph().rules().stream().map(columns::withKnownNulls).toList();
    boolean rulesComeLater =
        hasRulesElsewhere()
            || conditions.stream()
                .anyMatch(one -> rules.contains(one) && pushable(one, columns, rows).isEmpty());
    boolean onlyRules =
        rulesComeLater
            && Rex.columnsOf(Iterables.concat(conditions, values)).asList().stream()
                .flatMap(index -> Stream.ofNullable(columns.field(index)))
                .anyMatch(field -> field.type().getSqlTypeName() == SqlTypeName.TIMESTAMP);
    return condition -> !onlyRules || rules.contains(condition);
  }

  private static CubeScan.Wanted wantedBy(CubeScan scan, ScanColumns columns) {
    return new CubeScan.Wanted(
        scan.hosts().distinct().toList(),
        scan.fields().stream()
            .flatMap(field -> field.source().measures())
            .map(measure -> columns.textOf(measure.kind(), measure.columns()))
            .toList());
  }

  /**
   * The kind of query that a TOP_N was declared for: its own sum, by its own keys, all of which
   * compete.
   */
  private boolean isTopQuery(
      Measure top, ScanColumns columns, List<RexNode> outputs, List<RexNode> unpushed) {
    Aggregate aggregate = requireNonNull(query.aggregate());
    List<ColumnRef> keys = top.groupByColumns();
    List<@Nullable ColumnRef> grouped = new ArrayList<>();
    for (int key : aggregate.getGroupSet()) {
      if (outputs.get(key) instanceof RexInputRef column) {
        grouped.add(columns.columnAt(column.getIndex()));
      }
    }
    return query.top().count() > 0
        && query.top().count() <= top.size()
        && star.others().isEmpty()
        && isOwnSum(
            top,
            columns.columnOf(outputs.get(aggregate.getAggCallList().get(0).getArgList().get(0))))
        && grouped.containsAll(keys)
        && Rex.columnsOf(unpushed).asList().stream()
            .map(columns::columnAt)
            .noneMatch(it -> it != null && keys.contains(it));
  }

  private static boolean isOwnSum(Measure top, @Nullable ColumnRef summed) {
    return summed != null && top.columns().stream().anyMatch(summed::hasValuesOf);
  }

  private CubeScan.Ranking ranking(
      List<RexNode> outputs, List<RexNode> unpushed, List<Integer> fieldColumns) {
    List<Integer> keys = requireNonNull(query.aggregate()).getGroupSet().asList();
    return new CubeScan.Ranking(
        query.top().count(),
        query.top().nullsFirst(),
        context.acceptsApproximateTopN(view.cube().name()),
        unpushed.stream().map(condition -> Rex.renumber(condition, fieldColumns)).toList(),
        keys.stream().map(key -> Rex.renumber(outputs.get(key), fieldColumns)).toList());
  }

  /** The model's filter settles some conditions, unless a lookup has changed under them. */
  private List<RexNode> toTest(ScanColumns columns) {
    List<RexNode> open = residual.conditions();
    return Stream.concat(
            open.stream(),
            star.conditions().stream()
                .filter(settled -> !open.contains(settled) && columns.mayNoLongerHold(settled)))
        .toList();
  }

  /**
   * A condition that holds where a left join found its row: some column of it that is never NULL
   * has a value.
   */
  private RexNode matched(Join join, ScanColumns columns) {
    ImmutableBitSet used =
        Rex.columnsOf(Iterables.concat(query.graph().outputs(), residual.conditions()));
    Stream<ColumnRef> neverNull =
        view.cube().rowKey().stream()
            .map(KeyColumn::column)
            .filter(
                column -> column.alias().equals(join.alias()) && join.kind() == Join.Kind.LOOKUP)
            .filter(column -> !column.isComputed())
            .filter(column -> !view.premises().anySegment(one -> one.lookupHadNulls(column)));
    // One that the query reads anyway does not call for a larger cuboid.
    return Stream.concat(join.primaryKey().stream().filter(columns::has), neverNull)
        .map(star::refTo)
        .min(Comparator.comparing(column -> !used.get(column.getIndex())))
        .map(rex::isNotNull)
        .orElseGet(() -> rex.isNotNull(star.refTo(join.primaryKey().get(0))));
  }

  private Optional<CubeScan.Condition> pushable(RexNode condition, ScanColumns columns, Rows rows) {
    List<Integer> used = Rex.columnsOf(condition).asList();
    List<Field> inputs =
        used.stream().flatMap(index -> Stream.ofNullable(columns.field(index))).toList();
    List<ColumnRef> hosts =
        inputs.stream().flatMap(input -> input.source().hosts()).distinct().toList();
    if (inputs.size() < used.size()
        || query.graph().holdsBack(condition)
        || (rows == Rows.KEPT_ROWS ? hosts.isEmpty() : hosts.size() != 1)
        || inputs.stream().anyMatch(input -> input.source().measures().findAny().isPresent())) {
      return Optional.empty();
    }
    RexNode test = Rex.renumber(condition, used);
    return Optional.of(new CubeScan.Condition(hosts.get(0), inputs, test, null));
  }
}
