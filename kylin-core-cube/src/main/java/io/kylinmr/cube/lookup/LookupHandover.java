package io.kylinmr.cube.lookup;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Join;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the whole cube's former lookup rows and the {@link LookupTrace} into a new segment, whose
 * definition and snapshots have been written.
 *
 * @param readAt when the new segment's snapshots were taken
 * @param ready all of the cube's ready segments, on which the caller holds a lease
 * @param sizeCheck sees a table's former rows as they grow
 */
public record LookupHandover(
    SegmentFiles made,
    long readAt,
    List<Segment> ready,
    Function<String, SegmentFiles> files,
    Consumer<Snapshot> sizeCheck) {
  private static final Logger LOG = LoggerFactory.getLogger(LookupHandover.class);

  /** Segments with later snapshots stay out, so that rolling them back removes all their rows. */
  private List<Segment> earlier() {
    return ready.stream().filter(segment -> CubeSnapshots.readAt(segment) <= readAt).toList();
  }

  /**
   * For a segment built from the source. If it replaces the whole cube, no stored fact refers to a
   * former key any more, so the former rows are dropped.
   *
   * @param asJoined whether the snapshots are sure to have the rows that the cells were joined to
   */
  public void toBuilt(List<Segment> replaced, boolean asJoined) throws IOException {
    boolean forgets =
        ready.stream()
            .filter(
                segment ->
                    segment.isDated()
                        || segment.isStreamed()
                        || requireNonNull(segment.contents()).sourceRows() > 0)
            .allMatch(replaced::contains);
    Set<String> withNulls = new TreeSet<>();
    Map<String, Long> digests = new HashMap<>();
    List<String> supersedes =
        writeFormerRows(
            forgets ? List.of() : earlier(),
            List.of(),
            (joins, snapshot) -> {
              withNulls.addAll(LookupsInCells.columnsWithNulls(joins, snapshot));
              joins.forEach(join -> digests.putAll(LookupsInCells.digests(join, snapshot)));
            });
    writeTrace(new LookupTrace(supersedes, List.copyOf(withNulls), asJoined ? digests : Map.of()));
  }

  /** For a segment whose cells come from stored segments. */
  public void toMadeOf(List<Segment> inputs) throws IOException {
    Set<String> withNulls = new TreeSet<>();
    Map<String, Long> digests = new HashMap<>(digestsOf(inputs.get(0)));
    for (Segment input : inputs) {
      withNulls.addAll(LookupsInCells.columnsWithNulls(files.apply(input.id())));
      digests.entrySet().retainAll(digestsOf(input).entrySet());
    }
    List<String> supersedes = writeFormerRows(earlier(), inputs, (joins, snapshot) -> {});
    writeTrace(new LookupTrace(supersedes, List.copyOf(withNulls), digests));
  }

  private Map<String, Long> digestsOf(Segment segment) throws IOException {
    return LookupsInCells.builtFrom(files.apply(segment.id()));
  }

  /**
   * Skips a damaged segment unless it is {@code needed}. Otherwise no refresh could replace it.
   *
   * @return the ids of the segments that the new one supersedes
   */
  private List<String> writeFormerRows(
      List<Segment> sources, List<Segment> needed, BiConsumer<List<Join>, Snapshot> eachSnapshot)
      throws IOException {
    CubeSnapshots stored = new CubeSnapshots(sources, files);
    Set<String> supersedes = new TreeSet<>(earlier().stream().map(Segment::id).toList());
    for (List<Join> joins : made.definition().model().lookups().values()) {
      Snapshot snapshot = made.snapshot(joins.get(0).table());
      eachSnapshot.accept(joins, snapshot);
      FormerRows former = new FormerRows(snapshot, joins);
      stored.readInto(
          older -> {
            former.add(older);
            sizeCheck.accept(former.rows());
          },
          joins,
          null,
          (segment, cause) -> {
            if (needed.contains(segment)) {
              throw new UncheckedIOException(cause.getMessage(), cause);
            }
            LOG.warn("Keys that only a damaged segment has are not handed on", cause);
            supersedes.remove(segment.id());
          });
      made.writeFormerRows(snapshot.table(), former.rows());
    }
    return List.copyOf(supersedes);
  }

  private void writeTrace(LookupTrace trace) throws IOException {
    if (!made.definition().model().lookups().isEmpty()) {
      made.writeLookupTrace(trace);
    }
  }
}
