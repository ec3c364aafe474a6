package io.kylinmr.cube.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Messages;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the files of a segment that is made of stored ones: all but its cells.
 *
 * @param inputs in order of time
 * @param files finds an input's files by its id
 */
public record SegmentUnion(
    List<Segment> inputs, Function<String, SegmentFiles> files, SegmentFiles made) {

  /** The sum of one of the inputs' figures. */
  public long total(ToLongFunction<Segment.Contents> figure) {
    return contents().mapToLong(figure).sum();
  }

  public Map<String, Long> droppedByJoin(CubeDefinition definition) {
    Map<String, Long> dropped = new TreeMap<>();
    definition.model().joins().stream()
        .filter(join -> join.type() == Join.Type.INNER)
        .map(Join::alias)
        .forEach(
            alias -> dropped.put(alias, total(of -> of.droppedByJoin().getOrDefault(alias, 0L))));
    return dropped;
  }

  /** When the newest input read the source. */
  public long readAt() {
    return contents().mapToLong(Segment.Contents::readAt).max().orElseThrow();
  }

  /** The times within the union that no input had built. */
  public List<TimeRange> gaps() {
    return TimeRange.gapsBetween(
        Extent.times(inputs.stream().flatMap(input -> input.built().stream()).toList()));
  }

  private Stream<Segment.Contents> contents() {
    return inputs.stream().map(input -> requireNonNull(input.contents()));
  }

  /**
   * Writes the newest input's snapshots, and the definition, whose lookups keep the columns that
   * those have. {@code ready} are all the cube's segments.
   */
  public void mergeSnapshots(CubeDefinition wanted, List<Segment> ready) throws IOException {
    CubeSnapshots snapshots = new CubeSnapshots(inputs, files);
    Map<Table, Table> narrowed = new HashMap<>();
    for (Table lookup : wanted.model().lookups().keySet()) {
      CubeSnapshots.Holder newest = snapshots.newest(lookup.name()).orElseThrow();
      Table held = lookup.keeping(newest.table()::holds);
      made.writeSnapshot(held, newest.snapshot().as(held));
      narrowed.put(lookup, held);
    }
    made.writeDefinition(
        wanted.over(
            wanted
                .model()
                .withJoins(
                    wanted.model().joins().stream()
                        .map(join -> join.to(narrowed.getOrDefault(join.table(), join.table())))
                        .toList())));
    new LookupHandover(made, readAt(), ready, files, unlimited -> {}).toMadeOf(inputs);
  }

  /**
   * Copies the inputs' source stamps. Each keeps its own range, since the inputs read the source at
   * different times.
   */
  public void keepStamps() throws IOException {
    List<SourceStamp> stamps = new ArrayList<>();
    for (Segment input : inputs) {
      stamps.addAll(files.apply(input.id()).stamps());
    }
    // A stream's builds leave equal ones for as long as the lookups stay the same.
    made.writeStamps(stamps.stream().distinct().toList());
  }

  /** Null unless the inputs are of a stream. */
  public @Nullable Messages messages() {
    return inputs.stream()
        .filter(Segment::isStreamed)
        .map(Segment::messages)
        .reduce(Messages::plus)
        .orElse(null);
  }

  /** Copies the inputs' bad messages, or the latest of them if there are too many. */
  public void keepBadMessages() throws IOException {
    List<BadMessage> kept = new ArrayList<>();
    for (Segment input : inputs) {
      if (input.isStreamed() && input.messages().bad() > 0) {
        kept.addAll(files.apply(input.id()).badMessages());
        kept.subList(0, Math.max(0, kept.size() - BadMessage.MOST_KEPT)).clear();
      }
    }
    made.writeBadMessages(kept);
  }

  /** Holds one column's union, and one input's dictionary of it, at a time. */
  public void mergeDictionaries() throws IOException {
    List<KeyColumn> keys = made.definition().keyColumns();
    DictionaryBudget budget = DictionaryBudget.inServer();
    Map<Segment, CubeDefinition> definitions = new LinkedHashMap<>();
    for (Segment input : withRows()) {
      definitions.put(input, files.apply(input.id()).definition());
    }
    made.writeColumns(column -> mergeColumn(keys.get(column), definitions, budget));
  }

  private ColumnValues mergeColumn(
      KeyColumn key, Map<Segment, CubeDefinition> definitions, DictionaryBudget budget)
      throws IOException {
    DistinctValues union = new DistinctValues(key, made.definition().model().partitioning());
    for (Map.Entry<Segment, CubeDefinition> input : definitions.entrySet()) {
      List<ColumnCodec> codecs = files.apply(input.getKey().id()).codecs(input.getValue());
      union.addStored(
          codecs.get(SegmentCompatibility.valuesOf(key, input.getValue()).orElseThrow()), budget);
    }
    return union.finish(budget);
  }

  /** Lays the segment out for the most cells that its inputs can give each cuboid. */
  public void plan(Settings settings) throws IOException {
    CellSchema schema = made.schema();
    Map<Long, Long> cells = new HashMap<>();
    for (Segment input : withRows()) {
      SegmentFiles stored = files.apply(input.id());
      Map<Long, CuboidTotals> totals = stored.totals();
      CuboidRewrite.sources(stored, schema.definition())
          .forEach(
              (source, cuboids) ->
                  cuboids.forEach(
                      id ->
                          cells.merge(id, requireNonNull(totals.get(source)).cells(), Long::sum)));
    }
    cells.replaceAll(
        (id, sum) ->
            (long) Math.min((double) sum, Math.pow(2, schema.key(id).layout().bitCount())));
    made.writePlan(
        SegmentPlan.of(
            schema,
            statistics(id -> cells.getOrDefault(id, 0L)),
            settings.overriddenBy(Map.of(PlanSettings.ALGORITHM.key(), Algorithm.INMEM.label()))));
  }

  /** Once the cells are made, their counts need no estimating. */
  public void writeStatistics(Map<Long, CuboidTotals> totals) throws IOException {
    made.writeStatistics(statistics(id -> totals.getOrDefault(id, CuboidTotals.NONE).cells()));
  }

  private Statistics statistics(LongUnaryOperator cellsOf) throws IOException {
    CubeDefinition definition = made.definition();
    return new Statistics(
        total(Segment.Contents::sourceRows),
        files.apply(inputs.get(0).id()).statistics().precision(),
        100,
        inputs.size(),
        1,
        Maps.toMap(definition.cuboids().ids(), cellsOf::applyAsLong),
        columnsWithNulls());
  }

  /** The places of the new segment's flat columns in which any input had NULLs. */
  public List<Integer> columnsWithNulls() throws IOException {
    Set<String> withNulls = new HashSet<>();
    for (Segment input : inputs) {
      SegmentFiles stored = files.apply(input.id());
      withNulls.addAll(stored.columnsWithNulls(stored.definition()));
    }
    List<ColumnRef> flat = made.definition().flatColumns();
    return IntStream.range(0, flat.size())
        .filter(column -> withNulls.contains(flat.get(column).identity()))
        .boxed()
        .toList();
  }

  private List<Segment> withRows() {
    return inputs.stream()
        .filter(input -> requireNonNull(input.contents()).sourceRows() > 0)
        .toList();
  }
}
