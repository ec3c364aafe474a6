package io.kylinmr.query.scan;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.columnar.Run;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** A planned read of a cube's kept rows: the row groups that each segment gives. */
public final class RowsInput implements PlanInput {
  /** The share of rows that are taken to pass each condition. */
  private static final double PASSING = 0.4;

  /** Row groups of one segment, in ascending order. */
  record Groups(KeptSegment segment, IntList numbers) {
    long rows() {
      return numbers.intStream().mapToLong(segment::rowsIn).sum();
    }
  }

  final CubeScan scan;
  final RowConditions conditions;

  /** Only of the segments that have any. */
  final List<Groups> groups = new ArrayList<>();

  final long rows;

  private final String cube;
  private final int segmentCount;
  private final List<TimeRange> unbuilt;

  /** The arguments are those of a {@link CubeInput}. {@code run} works out lookups' conditions. */
  public RowsInput(
      String cube,
      CubeScan scan,
      List<OpenSegment> segments,
      int segmentCount,
      List<TimeRange> unbuilt,
      boolean prune,
      Run run) {
    this.cube = cube;
    this.scan = scan;
    this.segmentCount = segmentCount;
    this.unbuilt = unbuilt;
    long all = segments.stream().mapToLong(segment -> segment.contents().sourceRows()).sum();
    conditions = RowConditions.of(scan.conditions(), all, prune && all > 0, run);
    for (OpenSegment segment : segments) {
      run.budget().check();
      KeptSegment kept = segment.keptRows();
      int[] numbers = conditions.groupsOf(kept);
      if (numbers.length > 0) {
        groups.add(new Groups(kept, IntArrayList.wrap(numbers)));
      }
    }
    rows = groups.stream().mapToLong(Groups::rows).sum();
  }

  @Override
  public RowScanner open(CubeCache cache) {
    return new RowScanner(this, cache);
  }

  /** The kept columns that it reads. */
  List<ColumnRef> columns() {
    return scan.hosts().distinct().toList();
  }

  @Override
  public List<String> explain() {
    List<String> lines = new ArrayList<>(List.of("Cube " + cube));
    lines.add(
        "  Kept rows: " + (columns().isEmpty() ? "their count" : Joiner.on(", ").join(columns())));
    lines.add(
        "  Segments: %d read, %d skipped".formatted(groups.size(), segmentCount - groups.size()));
    lines.add(
        "  Row groups to be read: %d, with %d rows"
            .formatted(groups.stream().mapToInt(some -> some.numbers().size()).sum(), rows));
    lines.addAll(CubeInput.explain(unbuilt));
    return lines;
  }

  QueryResult.Scan report(long groupsRead, long rowsRead, long bytes) {
    CubeScan.Wanted wanted = scan.wanted();
    return new QueryResult.Scan(
        cube,
        0,
        groups.size(),
        segmentCount - groups.size(),
        groupsRead,
        rowsRead,
        bytes,
        unbuilt,
        new QueryResult.Dimensions(
            columns(),
            wanted == null ? columns() : wanted.dimensions(),
            conditions.tests().stream().map(ColumnTest::column).distinct().toList()),
        true,
        wanted == null ? List.of() : wanted.measures());
  }

  InputSize size() {
    return new InputSize(
        rows * Math.pow(PASSING, conditions.tests().size() + conditions.others().size()),
        scan.fields().stream().map(field -> distinct(field.source())).toList());
  }

  private double distinct(ColumnSource source) {
    if (source instanceof ColumnSource.Lookup lookup) {
      return lookup.table().rows().rowCount();
    }
    if (!(source instanceof ColumnSource.Key key) || groups.isEmpty()) {
      return 1;
    }
    DoubleSummaryStatistics ends = new DoubleSummaryStatistics();
    for (Groups some : List.of(groups.get(0), Iterables.getLast(groups))) {
      ColumnIndex index = some.segment().index(key.column());
      for (int group : some.numbers()) {
        Dictionary texts = index.dictionary(group);
        if (texts != null || key.column().type().layout() != DataType.Layout.LONG) {
          return texts == null ? rows : texts.size();
        } else if (!index.min().nulls()[group]) {
          ends.accept((double) index.min().low()[group]);
          ends.accept((double) index.max().low()[group]);
        }
      }
    }
    return ends.getMax() - ends.getMin() + 1;
  }
}
