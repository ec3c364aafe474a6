package io.kylinmr.service.staleness;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.source.SourceVersions.Change;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One comparison of a cube's ready segments with its source. */
final class StalenessCheck {
  private final Workspace workspace;
  private final SourceVersions source;
  private final LookupChanges.Comparison lookups;
  private final Consumer<String> failures;
  private final List<Segment> segments;
  private final ListMultimap<Segment, SourceStamp> stamps =
      MultimapBuilder.hashKeys().arrayListValues().build();
  private final ListMultimap<Segment, Change> found =
      MultimapBuilder.hashKeys().arrayListValues().build();
  private final Set<Segment> unknown = new HashSet<>();
  private final Set<TableName> behind = new LinkedHashSet<>();

  /**
   * {@code failures} gets a message for each table that cannot be checked. The others still are.
   */
  StalenessCheck(
      List<Segment> segments,
      Workspace workspace,
      SourceVersions source,
      LookupChanges.Comparison lookups,
      Consumer<String> failures) {
    this.segments = segments;
    this.workspace = workspace;
    this.source = source;
    this.lookups = lookups;
    this.failures = failures;
  }

  /** {@code factsOnly} skips the joins of kind LOOKUP. */
  StalenessCheck run(boolean factsOnly) throws IOException, InterruptedException {
    ListMultimap<Model, Segment> byModel = MultimapBuilder.hashKeys().arrayListValues().build();
    for (Segment segment : segments) {
      byModel.put(workspace.definitions().of(segment).model(), segment);
      stamps.putAll(segment, workspace.files(segment.id()).stamps());
      List<Extent> stamped = stamps.get(segment).stream().map(SourceStamp::extent).toList();
      if (!segment.isStreamed()
          && !(segment.isDated() ? TimeRange.joined(Extent.times(stamped)) : stamped)
              .equals(segment.built())) {
        unknown.add(segment);
      }
    }
    for (Model model : byModel.keySet()) {
      for (String alias : model.aliases()) {
        try {
          // A stream's messages never change.
          if (lookupOf(model, alias).isPresent()
              ? !factsOnly
              : !byModel.get(model).get(0).isStreamed()) {
            check(model, alias, byModel.get(model));
          }
        } catch (IOException | UserException e) {
          unknown.addAll(byModel.get(model));
          failures.accept(
              "Cannot tell whether %s has changed. %s"
                  .formatted(model.table(alias).name(), e.getMessage()));
        }
      }
    }
    for (Segment segment : segments) {
      checkZone(segment);
    }
    return this;
  }

  /**
   * The changes that make each segment stale, by its id. One that could not be checked is absent.
   */
  Map<String, List<Change>> changes() {
    return segments.stream()
        .filter(segment -> found.containsKey(segment) || !unknown.contains(segment))
        .collect(
            Collectors.toMap(
                Segment::id, segment -> found.get(segment).stream().distinct().toList()));
  }

  /** The lookups that have changed since the cube's latest snapshots. */
  Set<TableName> behind() {
    return behind;
  }

  private void checkZone(Segment segment) throws InterruptedException {
    try {
      source
          .zoneChange(stamps.get(segment), () -> workspace.definitions().of(segment))
          .ifPresent(sentence -> found.put(segment, new Change(sentence, false)));
    } catch (IOException | UserException e) {
      // Where a table is at fault, that has been said.
      if (unknown.add(segment)) {
        failures.accept(
            "Cannot tell whether the source's time zone has changed. " + e.getMessage());
      }
    }
  }

  private static Optional<Join> lookupOf(Model model, String alias) {
    return model.join(alias).filter(join -> join.kind() == Join.Kind.LOOKUP);
  }

  private void check(Model model, String alias, List<Segment> ofModel)
      throws IOException, InterruptedException {
    Map<SourceStamp, List<Change>> changes =
        source.changes(
            model,
            alias,
            ofModel.stream().flatMap(segment -> stamps.get(segment).stream()).toList());
    Join lookup = lookupOf(model, alias).orElse(null);
    TableName table = model.table(alias).name();
    Optional<CubeSnapshots.Holder> newest =
        lookup == null
            ? Optional.empty()
            : new CubeSnapshots(segments, workspace::files).newest(table);
    for (Segment segment : ofModel) {
      boolean known = changes.keySet().containsAll(stamps.get(segment));
      if (!known) {
        unknown.add(segment);
      }
      List<Change> ofFiles =
          stamps.get(segment).stream()
              .flatMap(stamp -> changes.getOrDefault(stamp, List.of()).stream())
              .toList();
      if (lookup == null) {
        found.putAll(segment, ofFiles);
        continue;
      }
      List<String> columns =
          ofFiles.isEmpty() ? List.of() : lookups.changedInCells(segment, lookup);
      if (!columns.isEmpty()) {
        found.put(
            segment,
            new Change(
                "%s has changed, and the cells depend on %s"
                    .formatted(table, String.join(", ", columns)),
                false));
      }
      if (known
          && newest.filter(holder -> holder.segment().equals(segment)).isPresent()
          && lookups.isBehind(newest.orElseThrow(), !ofFiles.isEmpty())) {
        behind.add(table);
      }
    }
  }
}
