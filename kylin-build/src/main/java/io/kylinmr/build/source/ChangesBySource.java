package io.kylinmr.build.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.source.Tallies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Outside Hive, any rows may have changed, and only a tally of them tells. */
record ChangesBySource(Sources sources, SourceChanges hive) implements SourceChanges {
  @Override
  public Map<SourceStamp, List<String>> changedFacts(Model model, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException {
    Model counted = counted(model);
    return Sources.isInHive(counted)
        ? hive.changedFacts(counted, stamps)
        : Maps.toMap(stamps, stamp -> List.of());
  }

  /** The part of a model that decides how many rows an extent has. */
  private static Model counted(Model model) {
    return Sources.isInHive(model) || !model.isPartitionedByFact()
        ? model
        : new Model(
            model.name(),
            model.factAlias(),
            model.fact(),
            List.of(),
            "",
            false,
            model.partitioning());
  }

  private static FlatTable counted(FlatTable table) {
    Model model = table.model();
    return Sources.isInHive(model)
        ? table
        : table.with(
            counted(model),
            requireNonNull(model.partitioning()).columns().stream().distinct().toList());
  }

  @Override
  public Map<Extent, Long> count(FlatTable table, List<Extent> extents, StepContext context)
      throws IOException, InterruptedException {
    FlatTable narrow = counted(table);
    return Sources.isInHive(narrow.model())
        ? hive.count(narrow, extents, context)
        : tally(table, extents, false).stream().collect(toMap(Tally::extent, Tally::rows));
  }

  @Override
  public List<Tally> tally(FlatTable table, List<Extent> extents, boolean checksums)
      throws IOException, InterruptedException {
    FlatTable read = checksums ? hashed(table) : counted(table);
    List<TimeRange> ranges =
        Extent.times(extents).stream().sorted(Comparator.comparingLong(TimeRange::start)).toList();
    List<Tally> tallies = new ArrayList<>();
    if (!ranges.isEmpty()) {
      TimeRange span = new TimeRange(ranges.get(0).start(), ranges.get(ranges.size() - 1).end());
      tallies.addAll(inOnePass(read.over(span), List.copyOf(ranges), checksums));
    }
    if (extents.contains(Untimed.UNDATED)) {
      tallies.addAll(inOnePass(read.over(Untimed.UNDATED), List.of(Untimed.UNDATED), checksums));
    }
    return tallies;
  }

  private static FlatTable hashed(FlatTable table) {
    Model counted = counted(table.model());
    return table.with(
        counted,
        FlatTable.columnsRead(table.model(), table.columns()).stream()
            .filter(column -> counted.aliases().contains(column.alias()))
            .distinct()
            .toList());
  }

  private List<Tally> inOnePass(FlatTable table, List<Extent> parts, boolean checksums)
      throws IOException, InterruptedException {
    Model model = table.model();
    Optional<List<Tally>> known =
        model.isPartitionedByFact()
            ? sources.of(model.fact()).tally(TableScan.ofFacts(table), parts, checksums)
            : Optional.empty();
    if (known.isPresent()) {
      return known.get();
    }
    Partitioning partitioning = requireNonNull(model.partitioning());
    RowRange places = RowRange.among(partitioning, parts, table.columns()::indexOf);
    int[] all = IntStream.range(0, table.columns().size()).toArray();
    int[] dates = partitioning.columns().stream().mapToInt(table.columns()::indexOf).toArray();
    // A database without a hash does count its own rows, and must then give the same sum of dates.
    boolean withDates = !model.isPartitionedByFact();
    Tallies tallies = new Tallies(parts);
    sources.read(
        table,
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            tallies.add(
                places.indexOf(batch, row),
                1,
                checksums ? hash(batch, row, all) : 0,
                withDates ? hash(batch, row, dates) : 0);
          }
        });
    return tallies.toList();
  }

  private static long hash(RowBatch batch, int row, int[] columns) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (int column : columns) {
      Object value = batch.column(column).get(row);
      String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
      hasher.putInt(value == null ? -1 : text.length()).putUnencodedChars(text);
    }
    return hasher.hash().asLong();
  }

  /** Only release 0.1.0 put such rows into ranges, and it read nothing but Hive. */
  @Override
  public List<TimeRange> rangesWithInvalidDates(
      FlatTable table, List<TimeRange> ranges, StepContext context)
      throws IOException, InterruptedException {
    FlatTable narrow = counted(table);
    return Sources.isInHive(narrow.model())
        ? hive.rangesWithInvalidDates(narrow, ranges, context)
        : List.of();
  }
}
