package io.kylinmr.build.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.TableScan;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Outside Hive, any rows may have changed, and only counting them tells. */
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
    Model model = narrow.model();
    if (Sources.isInHive(model)) {
      return hive.count(narrow, extents, context);
    }
    Map<Extent, Long> counts = new HashMap<>();
    for (Extent extent : extents) {
      FlatTable one = narrow.over(extent);
      OptionalLong known =
          model.isPartitionedByFact()
              ? sources.of(model.fact()).count(TableScan.ofFacts(one))
              : OptionalLong.empty();
      counts.put(
          extent, known.isPresent() ? known.getAsLong() : sources.read(one, batch -> {}).rows());
    }
    return counts;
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
