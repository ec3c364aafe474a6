package io.kylinmr.service.staleness;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells what a change in a lookup's files means for a cube, by the digests of its columns. */
final class LookupChanges {
  private static final int VERSIONS_KEPT = 1000;

  /** The key of cached digests: how a cube reads a lookup, and the version of its files. */
  private record Version(Join join, List<String> nullStrings, String files) {}

  private final Source source;
  private final Workspace workspace;

  /** A lookup that is a view takes a Hive job to read, and segments are listed often. */
  private final Cache<Version, Map<String, Long>> digests =
      CacheBuilder.newBuilder().maximumSize(VERSIONS_KEPT).build();

  LookupChanges(Source source, Workspace workspace) {
    this.source = source;
    this.workspace = workspace;
  }

  /** One comparison with the source, which reads each lookup at most once. */
  final class Comparison {
    private final DeclaredCube cube;
    private final SourceVersions versions;
    private final Lease lease;
    private final Map<Join, Map<String, Long>> seen = new HashMap<>();

    Comparison(DeclaredCube cube, SourceVersions versions, Lease lease) {
      this.cube = cube;
      this.versions = versions;
      this.lease = lease;
    }

    /** The lookup's columns that a segment's cells depend on, and that may have changed. */
    List<String> changedInCells(Segment segment, Join join)
        throws IOException, InterruptedException {
      CubeDefinition definition = workspace.definitions().of(segment);
      Set<String> columns =
          LookupsInCells.columnsOf(
              join, definition, requireNonNull(segment.contents()).droppedByJoin());
      Map<String, Long> then = columns.isEmpty() ? Map.of() : builtFrom(segment);
      Map<String, Long> now = then.isEmpty() ? Map.of() : now(definition, join);
      return columns.stream()
          .filter(column -> !then.containsKey(column) || !then.get(column).equals(now.get(column)))
          .toList();
    }

    /**
     * Whether the source has other rows than a snapshot.
     *
     * @param filesChanged since its segment's cells were built
     */
    boolean isBehind(CubeSnapshots.Holder holder, boolean filesChanged)
        throws IOException, InterruptedException {
      Join join = holder.joins().get(0);
      Map<String, Long> stored = LookupsInCells.digests(join, holder.snapshot());
      // A snapshot that is later than the cells may differ from files that have been put back.
      if (!filesChanged && builtFrom(holder.segment()).entrySet().containsAll(stored.entrySet())) {
        return false;
      }
      return !stored
          .entrySet()
          .containsAll(now(workspace.definitions().of(holder.segment()), join).entrySet());
    }

    private Map<String, Long> builtFrom(Segment segment) throws IOException {
      return LookupsInCells.builtFrom(workspace.files(segment.id()));
    }

    private Map<String, Long> now(CubeDefinition definition, Join join)
        throws IOException, InterruptedException {
      Map<String, Long> found = seen.get(join);
      if (found == null) {
        CubeDefinition fitted = source.withoutMissingColumns(definition);
        Join readable = fitted.model().join(join.alias()).orElseThrow();
        Version version =
            new Version(
                readable,
                fitted.nullStrings(),
                versions.versionOf(fitted.model(), join.alias()).orElseGet(lease::newId));
        found = digests.getIfPresent(version);
        if (found == null) {
          found = read(fitted, readable);
          digests.put(version, found);
        }
        seen.put(join, found);
      }
      return found;
    }

    private Map<String, Long> read(CubeDefinition definition, Join join)
        throws IOException, InterruptedException {
      String id = lease.newId();
      FlatTable flat = FlatTable.of(id, definition, Untimed.WHOLE, cube.settings());
      try {
        // Should this process die, cleanup finds the folder without asking Hive.
        workspace.workFolder(id).write("lookup", new byte[0]);
        return LookupsInCells.digests(join, Lookups.read(source, flat, join.table()));
      } finally {
        source.drop(flat);
        workspace.workFolder(id).delete();
      }
    }
  }
}
