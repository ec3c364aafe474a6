package io.kylinmr.cube.lookup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The snapshots of some ready segments, read as one version of each lookup. */
public final class CubeSnapshots {
  /** A segment that has a snapshot of a lookup, and its own joins to that. */
  public record Holder(Segment segment, SegmentFiles files, List<Join> joins) {
    /** The snapshot's columns. */
    public Table table() {
      return joins.get(0).table();
    }

    public Snapshot snapshot() throws IOException {
      return files.snapshot(table());
    }

    /** Equal only for two holders of the same rows. */
    public Object content() throws IOException {
      return List.of(files.snapshotDigest(table()), table());
    }
  }

  private final List<Segment> newestFirst;
  private final Function<String, SegmentFiles> files;
  private final SegmentDefinitions definitions;

  /** {@code files} finds a segment's files by its id. */
  public CubeSnapshots(List<Segment> ready, Function<String, SegmentFiles> files) {
    newestFirst =
        Lists.reverse(
            ready.stream().sorted(Comparator.comparingLong(CubeSnapshots::readAt)).toList());
    this.files = files;
    definitions = SegmentDefinitions.in(files);
  }

  /** When a ready segment's snapshots were taken. */
  public static long readAt(Segment segment) {
    return requireNonNull(segment.contents()).readAt();
  }

  /** The segment whose snapshot of this table gives the cube its derived values. */
  public Optional<Holder> newest(TableName table) {
    for (Segment segment : newestFirst) {
      Optional<Holder> holder = holder(segment, table);
      if (holder.isPresent()) {
        return holder;
      }
    }
    return Optional.empty();
  }

  /**
   * The last rows of the keys that the newest snapshot lacks.
   *
   * @param current the snapshot of {@code newest}
   * @param joins whose keys count
   * @throws UncheckedIOException that names the segment, if one cannot be read
   */
  public Snapshot formerRows(Holder newest, Snapshot current, List<Join> joins) {
    FormerRows former = new FormerRows(current, joins);
    readInto(
        former::add,
        joins,
        newest.segment().id(),
        (segment, cause) -> {
          throw new UncheckedIOException(cause.getMessage(), cause);
        });
    return former.rows();
  }

  /**
   * Gives the stored rows of the table that {@code joins} lead to, the newest first, and skips the
   * segments that a newer one supersedes, and the snapshots that equal a newer one.
   *
   * @param known the id of a segment whose snapshot the caller has already, if there is one
   */
  void readInto(
      Consumer<Snapshot> rows,
      List<Join> joins,
      @Nullable String known,
      BiConsumer<Segment, IOException> unreadable) {
    Set<String> superseded = new HashSet<>();
    Set<Object> given = new HashSet<>();
    for (Segment segment : newestFirst) {
      try {
        Holder holder =
            superseded.contains(segment.id())
                ? null
                : holder(segment, joins.get(0).table().name()).orElse(null);
        if (holder == null) {
          continue;
        }
        Object content = holder.content();
        if (!segment.id().equals(known) && !given.contains(content)) {
          rows.accept(holder.snapshot());
        }
        given.add(content);
        rows.accept(holder.files().formerRows(holder.table()));
        // It kept former rows only by the keys that it was joined on.
        if (FormerRows.keysOf(holder.joins()).containsAll(FormerRows.keysOf(joins))) {
          holder.files().lookupTrace().ifPresent(trace -> superseded.addAll(trace.supersedes()));
        }
      } catch (IOException e) {
        unreadable.accept(segment, segment.unreadable(e));
      } catch (UncheckedIOException e) {
        unreadable.accept(segment, requireNonNull(e.getCause()));
      }
    }
  }

  private Optional<Holder> holder(Segment segment, TableName table) {
    return definitions.of(segment).model().lookups().values().stream()
        .filter(joins -> joins.get(0).table().name().equals(table))
        .findFirst()
        .map(joins -> new Holder(segment, files.apply(segment.id()), joins));
  }
}
