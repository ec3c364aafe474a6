package io.kylinmr.server.lifecycle;

import com.google.common.collect.Maps;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Stamps and counts of a source in memory, each of whose days is a partition. */
record MemoryChanges(Supplier<SourceData> source) implements SourceChanges {
  private static final String TABLE = "VISITS";

  SourceStamp stamp(Extent extent) {
    List<String> partitions =
        source.get().visitsIn(Days.of(extent)).stream()
            .map(visit -> "d=" + visit.day())
            .distinct()
            .toList();
    return new SourceStamp(
        extent,
        Map.of(
            TABLE,
            new SourceStamp.OfTable("" + source.get().edition(), null, Map.of(TABLE, partitions))));
  }

  @Override
  public Map<SourceStamp, List<String>> changedFacts(Model model, Collection<SourceStamp> stamps) {
    Map<SourceStamp, List<String>> changed = new HashMap<>();
    for (SourceStamp then : stamps) {
      SourceStamp now = stamp(then.extent());
      if (!now.equals(then)) {
        changed.put(
            then, partitions(then).stream().filter(had -> !partitions(now).contains(had)).toList());
      }
    }
    return changed;
  }

  private static List<String> partitions(SourceStamp stamp) {
    return stamp.tables().get(TABLE).partitions().get(TABLE);
  }

  @Override
  public Map<Extent, Long> count(FlatTable table, List<Extent> extents, StepContext context) {
    return Maps.toMap(extents, extent -> (long) source.get().visitsIn(Days.of(extent)).size());
  }

  @Override
  public List<TimeRange> rangesWithInvalidDates(
      FlatTable table, List<TimeRange> ranges, StepContext context) {
    return source.get().visitsIn(Days.UNDATED).isEmpty() ? List.of() : ranges;
  }
}
