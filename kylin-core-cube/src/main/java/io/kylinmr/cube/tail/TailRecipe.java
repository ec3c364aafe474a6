package io.kylinmr.cube.tail;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.join.JoinPlan;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.table.Table;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** How messages are cubed: a definition, and one version of its lookups. Safe for many threads. */
public final class TailRecipe {
  private final CubeDefinition definition;
  private final String fingerprint;
  private final JoinPlan joins;
  private final LookupTrace lookups;
  private final AtomicInteger rowWriters = new AtomicInteger();

  /** {@code snapshots} has one for each of the model's lookups. */
  public TailRecipe(
      CubeDefinition definition, @Nullable Formula filter, Map<Table, Snapshot> snapshots) {
    this.definition = definition;
    fingerprint = SegmentFiles.fingerprint(definition);
    joins =
        new JoinPlan(
            definition.sourceColumns(),
            definition.model(),
            filter,
            definition.nullStrings(),
            join -> requireNonNull(snapshots.get(join.table())));
    lookups = LookupsInCells.traceOf(definition.model(), snapshots);
  }

  public CubeDefinition definition() {
    return definition;
  }

  /** What cells take from the lookups. */
  public LookupTrace lookups() {
    return lookups;
  }

  String fingerprint() {
    return fingerprint;
  }

  JoinPlan joins() {
    return joins;
  }

  /** No two runs of kept rows share a number, so a merge can take them over as they are. */
  int nextRowWriter() {
    return rowWriters.getAndIncrement();
  }
}
