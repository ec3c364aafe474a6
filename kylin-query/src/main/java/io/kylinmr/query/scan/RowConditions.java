package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.columnar.Batch;
import io.kylinmr.query.columnar.RowFilter;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.Vector;
import io.kylinmr.query.columnar.Vectors;
import io.kylinmr.query.scan.CubeScan.Condition;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SafeExpressions;
import io.kylinmr.query.sql.SqlTypes;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexBuilder;

/**
 * A scan's conditions, in the forms that are quickest to test on kept rows.
 *
 * @param tests these come first and in any order, unless one {@link #comesLast}
 * @param others in the query's order, since one may guard the next
 * @param guarded whether some of the others could fail on a value
 */
record RowConditions(List<ColumnTest> tests, List<RowCondition> others, boolean guarded) {
  /** {@code rows} is how many there are to test, at most. */
  static RowConditions of(List<Condition> conditions, long rows, boolean prune, Run run) {
    Rex rex = new Rex(new RexBuilder(new SqlTypes()));
    Function<Condition, RowCondition> general =
        one -> new RowCondition(one.inputs(), new RowFilter(one.expression(), rex));
    Map<ColumnRef, List<Condition>> byColumn = new LinkedHashMap<>();
    Map<Join, List<Condition>> byLookup = new LinkedHashMap<>();
    List<Condition> others = new ArrayList<>(conditions);
    List<Condition> known = new ArrayList<>();
    if (prune) {
      known.addAll(conditions);
      conditions.forEach(one -> known.addAll(ImpliedConditions.of(one, rex, run.expressions())));
    }
    for (Condition condition : known) {
      ColumnSource first = condition.inputs().get(0).source();
      if (first instanceof ColumnSource.Key && condition.ranges() != null) {
        byColumn.computeIfAbsent(condition.host(), same -> new ArrayList<>()).add(condition);
        others.remove(condition);
      } else if (first instanceof ColumnSource.Lookup lookup && isOfOneKey(condition, lookup)) {
        byLookup.computeIfAbsent(lookup.join(), same -> new ArrayList<>()).add(condition);
      }
    }
    List<ColumnTest> tests = new ArrayList<>();
    byColumn.forEach(
        (column, own) ->
            tests.add(
                new ColumnTest(
                    column,
                    ValueRanges.allOf(
                            own.stream().map(one -> requireNonNull(one.ranges())).toList())
                        .orElseThrow(),
                    own.stream().map(general).toList())));
    for (List<Condition> own : byLookup.values()) {
      ColumnSource.Lookup lookup = (ColumnSource.Lookup) own.get(0).inputs().get(0).source();
      if (lookup.table().rows().rowCount() <= rows) {
        keysPassing(lookup, own.stream().map(general).toList(), run)
            .ifPresent(
                keys -> {
                  tests.add(new ColumnTest(own.get(0).host(), keys));
                  others.removeAll(own);
                });
      }
    }
    return new RowConditions(
        tests,
        others.stream().map(general).toList(),
        !others.stream().map(Condition::expression).allMatch(SafeExpressions::isSafe));
  }

  /**
   * A timestamp that is too fine fails, so it is read only in the rows that the rules leave. Under
   * rules, a scan has no condition that needs it as a guard.
   */
  boolean comesLast(ColumnTest test) {
    return !guarded && test.column().type().kind() == DataType.Kind.TIMESTAMP;
  }

  /** Whether it reads only a lookup whose key is a kept integer or date. */
  private static boolean isOfOneKey(Condition condition, ColumnSource.Lookup lookup) {
    DataType type = condition.host().type();
    return lookup.key().equals(List.of(new ColumnSource.Key(condition.host())))
        && (type.isInteger() || type.kind() == DataType.Kind.DATE)
        && ColumnSource.boxedAlike(
            type, lookup.table().typeOf(lookup.join().primaryKey().get(0).name()))
        && condition.inputs().stream()
            .allMatch(
                input ->
                    input.source() instanceof ColumnSource.Lookup other
                        && other.join().equals(lookup.join()));
  }

  /** Empty if a row that matches nothing would pass, or if a condition fails on a value. */
  private static Optional<CodeSet> keysPassing(
      ColumnSource.Lookup lookup, List<RowCondition> conditions, Run run) {
    LatestLookup table = lookup.table();
    Join join = lookup.join();
    try {
      Function<Field, Vector> unmatched = field -> Vectors.of(new Object[1], field.type());
      if (passing(conditions, 1, unmatched, run).length > 0) {
        return Optional.empty();
      }
      Function<Field, String> name = field -> ((ColumnSource.Lookup) field.source()).column();
      Snapshot current = table.rows();
      Function<Field, Vector> present = field -> table.vector(name.apply(field), field.type());
      ColumnVector former = table.formerKeys(join);
      int formerCount = former.nulls().length;
      Function<Field, Vector> earlier =
          field ->
              Vectors.of(
                  table.values(join, name.apply(field), List.of(former), formerCount),
                  formerCount,
                  field.type());
      ColumnVector keys =
          LatestLookup.valuesIn(
              current,
              join.primaryKey().get(0).name(),
              passing(conditions, current.rowCount(), present, run));
      LongArrayList found = new LongArrayList(keys.nulls().length);
      for (int row = 0; row < keys.nulls().length; row++) {
        if (!keys.nulls()[row]) {
          found.add(keys.low()[row]);
        }
      }
      for (int row : passing(conditions, formerCount, earlier, run)) {
        found.add(former.low()[row]);
      }
      return Optional.of(CodeSet.of(found.toLongArray()));
    } catch (UncheckedIOException | QueryLimitException e) {
      throw e;
    } catch (RuntimeException e) {
      // The value that failed may be in no row that the query reaches.
      run.budget().check();
      return Optional.empty();
    }
  }

  private static int[] passing(
      List<RowCondition> conditions, int count, Function<Field, Vector> columns, Run run) {
    int[] rows = IntStream.range(0, count).toArray();
    for (int next = 0; next < conditions.size() && rows.length > 0; next++) {
      int[] open = rows;
      List<Vector> inputs =
          conditions.get(next).inputs().stream()
              .map(columns)
              .map(all -> open.length == count ? all : all.select(open))
              .toList();
      rows = conditions.get(next).filter().passing(new Batch(open.length, inputs), run);
      for (int i = 0; i < rows.length; i++) {
        rows[i] = open[rows[i]];
      }
    }
    return rows;
  }

  /** The row groups that may have rows that pass. */
  int[] groupsOf(KeptSegment segment) {
    int[] groups = IntStream.range(0, segment.groupCount()).toArray();
    for (int next = 0; next < tests.size() && groups.length > 0; next++) {
      ColumnTest test = tests.get(next);
      ColumnIndex index = segment.index(test.column());
      groups =
          Arrays.stream(groups)
              .filter(group -> test.judge(index, group) != ColumnTest.Verdict.NONE)
              .toArray();
    }
    for (int next = 0; next < tests.size() && groups.length > 0; next++) {
      groups = tests.get(next).lookUp(segment, groups);
    }
    return groups;
  }
}
