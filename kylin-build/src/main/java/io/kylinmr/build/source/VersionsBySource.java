package io.kylinmr.build.source;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.spi.source.SourceVersions;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Only Hive can tell whether a table has changed, and it is not asked about other tables. */
record VersionsBySource(Supplier<SourceVersions> hive) implements SourceVersions {
  @Override
  public Map<SourceStamp, List<SourceVersions.Change>> changes(
      Model model, String alias, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException {
    return model.table(alias).isInHive() ? hive.get().changes(model, alias, stamps) : Map.of();
  }

  @Override
  public Optional<String> zoneChange(Collection<SourceStamp> stamps, SourceVersions.Definition cube)
      throws IOException, InterruptedException {
    boolean stampedByHive =
        stamps.stream().anyMatch(stamp -> stamp.timeZone() != null || !stamp.tables().isEmpty());
    return stampedByHive || (!stamps.isEmpty() && Sources.usesHive(cube.get().model()))
        ? hive.get().zoneChange(stamps, cube)
        : Optional.empty();
  }

  @Override
  public Optional<String> versionOf(Model model, String alias)
      throws IOException, InterruptedException {
    return model.table(alias).isInHive() ? hive.get().versionOf(model, alias) : Optional.empty();
  }
}
