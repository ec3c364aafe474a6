package io.kylinmr.spi.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One look at the versions of a source's tables. It may remember what it has seen. */
public interface SourceVersions {
  /** {@code losesRows} says that facts have left the source with their partitions. */
  record Change(String sentence, boolean losesRows) {}

  /**
   * What has happened to one of a model's tables since each stamp was made, which may be nothing. A
   * stamp for which that cannot be told is left out.
   *
   * @throws NotFoundException if the table, or one behind it, is gone
   */
  Map<SourceStamp, List<Change>> changes(Model model, String alias, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException;

  /** A segment's definition, which is read only if it is needed. */
  @FunctionalInterface
  interface Definition {
    CubeDefinition get() throws IOException;
  }

  /**
   * Says so if a segment with these stamps was read in another time zone than the source has now,
   * and its rows can depend on that.
   */
  default Optional<String> zoneChange(Collection<SourceStamp> stamps, Definition cube)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** A text that changes whenever a lookup's rows may have; empty if that cannot be told. */
  Optional<String> versionOf(Model model, String alias) throws IOException, InterruptedException;
}
