package io.kylinmr.build.testing;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.SourceVersions;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** For builds whose source has no files to compare, and no catching up to do. */
final class NoVersions implements SourceChanges, SourceVersions {
  @Override
  public Map<SourceStamp, List<Change>> changes(
      Model model, String alias, Collection<SourceStamp> stamps) {
    return Map.of();
  }

  @Override
  public Optional<String> versionOf(Model model, String alias) {
    return Optional.empty();
  }

  @Override
  public Map<SourceStamp, List<String>> changedFacts(Model model, Collection<SourceStamp> stamps) {
    return Map.of();
  }

  @Override
  public Map<Extent, Long> count(FlatTable table, List<Extent> extents, StepContext context) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<TimeRange> rangesWithInvalidDates(
      FlatTable table, List<TimeRange> ranges, StepContext context) {
    throw new UnsupportedOperationException();
  }
}
