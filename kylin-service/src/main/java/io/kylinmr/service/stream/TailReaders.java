package io.kylinmr.service.stream;

import com.google.common.collect.Lists;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.TailRecipe;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readers of one cube's topic. Mostly there is one. Another starts wherever the segments end,
 * or a job will make them end, and no reader has a cut; and for a new definition or new snapshots.
 * The earlier one goes on until it is no longer shown. One thread changes them, and any may look.
 */
final class TailReaders {
  /** A reader's chain at one moment. */
  record Seen(TailReader reader, TailChain chain) {}

  /**
   * The topic lacks so many shown {@code messages} after the cube's end, so no reader starts there.
   */
  record Loss(TopicOffsets end, long messages) {}

  private final StreamParts parts;
  private final ExecutorService threads;
  private final Runnable onCut;
  private final List<TailReader> readers = new CopyOnWriteArrayList<>();
  private @Nullable Loss loss;

  TailReaders(StreamParts parts, ExecutorService threads, Runnable onCut) {
    this.parts = parts;
    this.threads = threads;
    this.onCut = onCut;
  }

  /** The newest reader's comes first. */
  List<Seen> chains() {
    return Lists.reverse(readers.stream().map(one -> new Seen(one, one.chain())).toList());
  }

  /**
   * Those that may be shown. A reader that has not found all that was shown before it is closed.
   */
  List<Seen> whole(List<Seen> chains, TopicOffsets end, Cube cube) {
    if (loss != null && !loss.end().isAt(end)) {
      loss = null;
    }
    for (Seen seen : chains) {
      long lacking = seen.chain().from(end).isEmpty() ? 0 : seen.reader().check(seen.chain(), cube);
      if (lacking > 0) {
        seen.reader().close();
        readers.remove(seen.reader());
        if (seen.reader().startsAt(end)) {
          giveUp(new Loss(end, lacking));
        }
      }
    }
    return chains.stream().filter(seen -> seen.reader().isWhole()).toList();
  }

  void giveUp(Loss found) {
    loss = found;
  }

  Optional<Loss> loss() {
    return Optional.ofNullable(loss);
  }

  /**
   * Leaves the reader that is shown, and for each of the two ends one of the present recipe.
   *
   * @param recipe null if no reader can start
   * @param nextEnd where a job will make the segments end
   */
  void arrange(
      DeclaredCube cube,
      @Nullable TailRecipe recipe,
      TopicOffsets end,
      @Nullable TopicOffsets nextEnd,
      @Nullable TailReader shown,
      @Nullable ShownMessages noted) {
    readers.forEach(reader -> reader.align(end, nextEnd));
    List<TailReader> needed = new ArrayList<>(Stream.ofNullable(shown).toList());
    if (recipe != null) {
      if (loss == null) {
        needed.add(readerFrom(end, cube, recipe, noted));
      }
      if (nextEnd != null) {
        needed.add(readerFrom(nextEnd, cube, recipe, noted));
      }
    }
    keepOnly(needed);
  }

  private TailReader readerFrom(
      TopicOffsets cut, DeclaredCube cube, TailRecipe recipe, @Nullable ShownMessages noted) {
    for (Seen seen : chains()) {
      if (seen.reader().recipe().equals(recipe) && seen.chain().from(cut).isPresent()) {
        return seen.reader();
      }
    }
    FlatTable table =
        FlatTable.of(
            UUID.randomUUID().toString(), recipe.definition(), Untimed.WHOLE, cube.settings());
    TailReader reader = new TailReader(recipe, parts.streamOf(cube), table, cut, noted, onCut);
    readers.add(reader);
    return reader;
  }

  /** Lets them read, within a budget for all together. */
  void runWithin(long budget) {
    for (TailReader reader : readers) {
      reader.limit(budget, this::memoryBytes);
      reader.start(threads);
    }
  }

  /** Of those that have a cut there, the one that has read the most. */
  Optional<TailReader> furthestFrom(TopicOffsets cut) {
    return chains().stream()
        .filter(seen -> seen.chain().from(cut).isPresent())
        .max(Comparator.comparingLong(seen -> seen.chain().end().sum()))
        .map(Seen::reader);
  }

  long memoryBytes() {
    return readers.stream().mapToLong(reader -> reader.chain().memoryBytes()).sum();
  }

  boolean areFull() {
    return readers.stream().anyMatch(TailReader::isFull);
  }

  @Nullable String trouble() {
    return readers.stream()
        .map(TailReader::trouble)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  void closeAll() {
    keepOnly(List.of());
  }

  private void keepOnly(List<TailReader> needed) {
    readers.stream().filter(reader -> !needed.contains(reader)).forEach(TailReader::close);
    readers.retainAll(needed);
  }
}
