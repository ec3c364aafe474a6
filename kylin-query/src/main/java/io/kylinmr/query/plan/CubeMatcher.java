package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.scan.CubeScan.Rows;
import io.kylinmr.query.scan.LostKeysException;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.scan.ValueRanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Works out whether, and how best, one cube answers one block. */
final class CubeMatcher {
  /**
   * What a cube has for one query.
   *
   * @param cube what all of {@code segments} hold
   * @param scanned without pruning, also the segments whose rows the conditions all reject
   */
  record Holdings(
      CubeDefinition cube,
      int segmentCount,
      Coverage coverage,
      List<OpenSegment> segments,
      List<OpenSegment> scanned,
      CubeLookups lookups) {}

  private final CubeDefinition cube;
  private final int segmentCount;
  private final JoinGraph block;
  private final Demand demand;
  private final Rex rex;
  private final Expressions constants;
  private final Star star;
  private final Coverage coverage;
  private final List<OpenSegment> segments;

  private final List<OpenSegment> scanned;

  private final CubeLookups lookups;
  private final List<Join> mustMatch;
  private final List<RexNode> conditions;
  private final boolean unstatedFilter;
  private final Set<String> spentLists;
  private final boolean mayApproximateLists;

  /** Throws a {@link CubeMismatch} if the cube's rows are not the block's. */
  CubeMatcher(
      Planning planning, Holdings held, Star star, JoinGraph block, Demand demand, Rex rex) {
    this.block = block;
    this.demand = demand;
    this.rex = rex;
    this.star = star;
    cube = held.cube();
    segmentCount = held.segmentCount();
    coverage = held.coverage();
    segments = held.segments();
    scanned = held.scanned();
    lookups = held.lookups();
    constants = planning.reading().expressions();
    mustMatch = star.checkJoins(segments);
    ModelFilters.Beyond beyond = planning.filters().beyondFilter(star, constants);
    conditions = beyond.conditions();
    unstatedFilter = !beyond.stated();
    spentLists = planning.reading().spentLists();
    mayApproximateLists =
        planning.cubes().stream()
            .map(Planning.Offer::cube)
            .filter(declared -> declared.definition().name().equals(held.cube().name()))
            .anyMatch(declared -> declared.settings().get(QuerySettings.APPROXIMATE_TOP_N));
  }

  /** Throws the {@link CubeMismatch} of the most natural way, if there is none. */
  CubeAnswer answer() {
    List<Supplier<CubeAnswer>> ways = new ArrayList<>();
    if (demand.aggregate() != null) {
      ways.add(() -> answer(Rows.CELLS, null));
    }
    ways.add(() -> answer(Rows.SOURCE_ROWS, null));
    cube.measures().stream()
        .filter(measure -> measure.kind() == Measure.Kind.TOP_N && demand.aggregate() != null)
        .filter(top -> !spentLists.contains(LostKeysException.nameOf(cube.name(), top)))
        .forEach(top -> ways.add(() -> answer(Rows.TOP_ENTRIES, top)));
    List<CubeMismatch> lacks = new ArrayList<>();
    CubeAnswer sketched = null;
    for (Supplier<CubeAnswer> way : ways) {
      try {
        CubeAnswer answer = way.get();
        if (!answer.usesSketch()) {
          return answer;
        }
        sketched = sketched == null ? answer : sketched;
      } catch (CubeMismatch lack) {
        lacks.add(lack);
      } catch (UnanswerableException needsMeasure) {
        lacks.add(new CubeMismatch("cannot answer: " + needsMeasure.getMessage()));
      }
    }
    return Optional.ofNullable(sketched).orElseThrow(() -> lacks.get(0));
  }

  private CubeAnswer answer(Rows rows, @Nullable Measure top) {
    ScanColumns columns =
        new ScanColumns(
            cube,
            star,
            segments,
            lookups,
            rows == Rows.SOURCE_ROWS,
            top,
            rex.types(),
            block.width());
    List<RexNode> outputs =
        block.outputs().stream().map(output -> withKnownNulls(output, columns)).toList();
    Aggregate aggregate = demand.aggregate();
    AggregatePlan plan =
        aggregate == null || rows == Rows.SOURCE_ROWS
            ? null
            : new AggregatePlan(aggregate, outputs, rex);
    Output output =
        plan == null
            ? demand.fromRows(outputs, rex)
            : plan.build(new CellAggregates(plan, columns, rex, constants)::rewrite);

    List<CubeScan.Condition> pushed = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>();
    Stream.concat(
            mustMatch.stream()
                .filter(join -> !columns.alwaysMatches(join))
                .map(join -> matched(join, columns)),
            toTest(columns).map(condition -> withKnownNulls(condition, columns)))
        .filter(condition -> !condition.isAlwaysTrue())
        .forEach(
            condition ->
                pushable(condition, columns)
                    .ifPresentOrElse(pushed::add, () -> rest.add(condition)));

    Stream<RexNode> joinedOn =
        star.others().stream().flatMap(leaf -> Stream.ofNullable(leaf.on())).flatMap(List::stream);
    List<Integer> fieldColumns =
        ImmutableBitSet.union(
                Stream.of(output.values().stream(), rest.stream(), joinedOn)
                    .flatMap(some -> some)
                    .map(JoinGraph::columnsOf)
                    .toList())
            .asList()
            .stream()
            .filter(index -> columns.field(index) != null)
            .collect(Collectors.toList());
    if (fieldColumns.isEmpty()) {
      fieldColumns.add(((RexInputRef) columns.rowCount()).getIndex());
    }
    List<Field> fields =
        fieldColumns.stream().map(index -> requireNonNull(columns.field(index))).toList();
    CubeScan scan =
        new CubeScan(
            rows,
            top != null ? top : columns.rowCounter(),
            fields,
            pushed,
            top != null && isTopQuery(top, outputs, rest)
                ? ranking(outputs, rest, fieldColumns)
                : null);
    return new CubeAnswer(
        cube.name(),
        segmentCount,
        star,
        coverage,
        unstatedFilter,
        scanned,
        scan,
        fieldColumns,
        rest,
        output);
  }

  /**
   * The kind of query that a TOP_N was declared for: its own sum, by its own keys, all of which
   * compete.
   */
  private boolean isTopQuery(Measure top, List<RexNode> outputs, List<RexNode> unpushed) {
    Aggregate aggregate = requireNonNull(demand.aggregate());
    List<Integer> keys =
        top.groupBy().stream()
            .flatMap(key -> Stream.ofNullable(star.indexOf(key.column())))
            .toList();
    List<Integer> grouped =
        aggregate.getGroupSet().asList().stream()
            .flatMap(
                key ->
                    outputs.get(key) instanceof RexInputRef column
                        ? Stream.of(column.getIndex())
                        : Stream.empty())
            .toList();
    return demand.top().count() > 0
        && demand.top().count() <= top.size()
        && star.others().isEmpty()
        && JoinGraph.uncast(outputs.get(aggregate.getAggCallList().get(0).getArgList().get(0)))
            instanceof RexInputRef
        && keys.size() == top.groupBy().size()
        && grouped.containsAll(keys)
        && unpushed.stream()
            .noneMatch(
                condition -> JoinGraph.columnsOf(condition).intersects(ImmutableBitSet.of(keys)));
  }

  private CubeScan.Ranking ranking(
      List<RexNode> outputs, List<RexNode> unpushed, List<Integer> fieldColumns) {
    UnaryOperator<RexNode> overFields =
        node ->
            JoinGraph.substitute(
                node,
                column ->
                    new RexInputRef(fieldColumns.indexOf(column.getIndex()), column.getType()));
    return new CubeScan.Ranking(
        demand.top().count(),
        demand.top().nullsFirst(),
        mayApproximateLists,
        unpushed.stream().map(overFields).toList(),
        requireNonNull(demand.aggregate()).getGroupSet().asList().stream()
            .map(outputs::get)
            .map(overFields)
            .toList());
  }

  /** The model's filter settles some conditions, unless a lookup has changed under them. */
  private Stream<RexNode> toTest(ScanColumns columns) {
    return Stream.concat(
        conditions.stream(),
        star.conditions().stream()
            .filter(
                condition ->
                    !conditions.contains(condition) && columns.mayNoLongerHold(condition)));
  }

  /** Settles IS NULL on measured columns that have no NULLs, which includes any COALESCE of one. */
  private RexNode withKnownNulls(RexNode expression, ScanColumns columns) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall original) {
            RexCall call = (RexCall) super.visitCall(original);
            List<RexNode> operands = call.getOperands();
            ColumnRef tested =
                call.isA(Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL))
                    ? columns.columnOf(operands.get(0))
                    : null;
            if (tested != null && !columns.mayBeNull(tested)) {
              return rex.builder().makeLiteral(call.isA(SqlKind.IS_NOT_NULL));
            }
            return call.isA(SqlKind.CASE) && operands.get(0).isAlwaysTrue()
                ? rex.cast(operands.get(1), call.getType())
                : call;
          }
        });
  }

  /**
   * A condition that holds where a left join found its row: some column of it that is never NULL
   * has a value.
   */
  private RexNode matched(Join join, ScanColumns columns) {
    ImmutableBitSet used =
        ImmutableBitSet.union(
            Stream.concat(block.outputs().stream(), conditions.stream())
                .map(JoinGraph::columnsOf)
                .toList());
    Stream<ColumnRef> neverNull =
        cube.rowKey().stream()
            .map(KeyColumn::column)
            .filter(
                column ->
                    column.alias().equals(join.alias())
                        && join.kind() == Join.Kind.LOOKUP
                        && segments.stream().noneMatch(segment -> segment.lookupHadNulls(column)));
    // One that the query reads anyway does not call for a larger cuboid.
    return Stream.concat(join.primaryKey().stream().filter(columns::has), neverNull)
        .map(star::refTo)
        .min(Comparator.comparing(column -> !used.get(column.getIndex())))
        .map(column -> rex.call(SqlStdOperatorTable.IS_NOT_NULL, column))
        .orElseThrow(
            () ->
                new CubeMismatch(
                    "cannot tell which rows its left join to %s matched, as it has no dimension %s"
                        .formatted(join.alias(), columns.nameOf(join.foreignKey().get(0)))));
  }

  private Optional<CubeScan.Condition> pushable(RexNode condition, ScanColumns columns) {
    List<Integer> used = JoinGraph.columnsOf(condition).asList();
    List<Field> inputs =
        used.stream().flatMap(index -> Stream.ofNullable(columns.field(index))).toList();
    List<ColumnRef> hosts =
        inputs.stream().flatMap(input -> input.source().hosts()).distinct().toList();
    if (inputs.size() < used.size()
        || hosts.size() != 1
        || inputs.stream().anyMatch(input -> input.source().measures().findAny().isPresent())) {
      return Optional.empty();
    }
    RexNode test =
        JoinGraph.substitute(
            condition,
            column -> new RexInputRef(used.indexOf(column.getIndex()), column.getType()));
    return Optional.of(
        new CubeScan.Condition(
            hosts.get(0),
            inputs,
            test,
            inputs.size() == 1 ? ValueRanges.of(test, constants) : null));
  }
}
