package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import io.kylinmr.query.columnar.Vector.Coded;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A join on equal keys. It holds the right side, and takes the left in pieces at least as large.
 * The keys of a piece and of the right side are numbered together, and rows with the same number
 * match. The left side's order is kept.
 *
 * @param rest what a pair of rows must also pass
 */
record EquiJoin(Side left, Side right, List<Key> keys, @Nullable Expression rest)
    implements Operator {
  /** One input. If it is {@code outer}, its rows that match nothing are kept, beside NULLs. */
  record Side(Operator rows, List<RelDataType> types, boolean outer) {
    List<Vector> nulls(int size) {
      return Batch.nulls(size, types).columns();
    }
  }

  /**
   * Two expressions, each over its own side.
   *
   * @param optional whether {@code rest} tests it too. The join then does without it where it
   *     fails, as it may on a row that the other keys match to nothing
   */
  record Key(Expression left, Expression right, boolean nullsMatch, boolean optional) {
    Optional<Coded> valuesOf(Expression side, Batch rows, Run run) {
      try {
        return Optional.of(Recoding.coded(side.evaluate(rows, run), run));
      } catch (RuntimeException e) {
        run.check();
        if (optional) {
          return Optional.empty();
        }
        throw e;
      }
    }
  }

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    HeldRows built = HeldRows.of(right.rows(), run);
    if (built.rows() == 0) {
      return left.outer()
          ? left.rows().then((batch, same) -> batch.with(right.nulls(batch.size()))).open(run)
          : Collections.emptyIterator();
    }
    Batch rights = built.replace(all -> all);
    Map<Key, Coded> rightKeys = new LinkedHashMap<>();
    for (Key key : keys) {
      key.valuesOf(key.right(), rights, run).ifPresent(values -> rightKeys.put(key, values));
    }
    boolean[] matched = new boolean[rights.size()];
    Iterator<Batch> batches = run.batches(left.rows());
    Iterator<Iterator<Task<Batch>>> pieces =
        new AbstractIterator<>() {
          @Override
          protected @Nullable Iterator<Task<Batch>> computeNext() {
            HeldRows piece = new HeldRows(run);
            while (piece.rows() < rights.size() && batches.hasNext()) {
              piece.add(batches.next());
            }
            if (piece.rows() == 0) {
              return endOfData();
            }
            Matches matches = new Matches(piece.replace(all -> all), rights, rightKeys, run);
            long numbers = run.reserve(3L * Integer.BYTES * (piece.rows() + rights.size()));
            return run.releasing(piece.bytes() + numbers, tasks(matches, matched, run));
          }
        };
    Iterator<Task<Batch>> pairs = Iterators.concat(pieces);
    return run.releasing(
        built.bytes(), right.outer() ? withUnmatched(pairs, rights, matched, run) : pairs);
  }

  /** Which right rows match nothing is known only when all pairs have been made. */
  private Iterator<Task<Batch>> withUnmatched(
      Iterator<Task<Batch>> pairs, Batch rights, boolean[] matched, Run run) {
    return Iterators.concat(
        Iterators.transform(
            run.inOrder(pairs), made -> new Task<>(made.size() >= run.batchRows(), () -> made)),
        run.split(
            rights.size(),
            (from, to) -> {
              int[] rows = IntStream.range(from, to).filter(row -> !matched[row]).toArray();
              return new Batch(rows.length, left.nulls(rows.length))
                  .with(rights.select(rows).columns());
            }));
  }

  /** Each task takes as many left rows as have a batch of pairs between them. */
  private static Iterator<Task<Batch>> tasks(Matches matches, boolean[] matched, Run run) {
    return new AbstractIterator<>() {
      private int next;

      @Override
      protected @Nullable Task<Batch> computeNext() {
        int from = next;
        long pairs = 0;
        while (next < matches.lefts.size() && pairs < run.batchRows()) {
          pairs += Math.max(1, matches.countOf(next++));
        }
        int to = next;
        return from == to
            ? endOfData()
            : new Task<>(pairs >= run.batchRows(), () -> matches.join(from, to, matched, run));
      }
    };
  }

  /** For each row of a piece of the left side, the right rows that have its key. */
  private final class Matches {
    private final Batch lefts;
    private final Batch rights;

    /** Each left row's key, then each right row's. */
    private final int[] groups;

    /** The right rows, key by key, and where each key's begin. */
    private final int[] rightRows;

    private final int[] starts;

    Matches(Batch lefts, Batch rights, Map<Key, Coded> rightKeys, Run run) {
      this.lefts = lefts;
      this.rights = rights;
      List<Coded> both = new ArrayList<>();
      List<long[]> mustNotBeNull = new ArrayList<>();
      for (Map.Entry<Key, Coded> ofRight : rightKeys.entrySet()) {
        Key key = ofRight.getKey();
        Coded ofLeft = key.valuesOf(key.left(), lefts, run).orElse(null);
        if (ofLeft != null) {
          both.add(Vectors.concat(Recoding.align(List.of(ofLeft, ofRight.getValue()), run)));
          if (!key.nullsMatch()) {
            mustNotBeNull.add(ofLeft.codes);
          }
        }
      }
      Groups numbered = Groups.of(both, Math.addExact(lefts.size(), rights.size()), run);
      groups = numbered.ofRow;
      for (long[] codes : mustNotBeNull) {
        for (int row = 0; row < lefts.size(); row++) {
          // No right row has the number after the last.
          groups[row] = codes[row] == Vector.NULL ? numbered.count : groups[row];
        }
      }
      starts = new int[numbered.count + 2];
      for (int row = 0; row < rights.size(); row++) {
        starts[groups[lefts.size() + row]]++;
      }
      for (int group = 1; group < starts.length; group++) {
        starts[group] += starts[group - 1];
      }
      rightRows = new int[rights.size()];
      for (int row = rights.size() - 1; row >= 0; row--) {
        rightRows[--starts[groups[lefts.size() + row]]] = row;
      }
    }

    int countOf(int leftRow) {
      return starts[groups[leftRow] + 1] - starts[groups[leftRow]];
    }

    /** The rows of some left rows. It notes in {@code matched} the right rows that it uses. */
    Batch join(int from, int to, boolean[] matched, Run run) {
      IntArrayList leftOfPair = new IntArrayList(to - from);
      IntArrayList rightOfPair = new IntArrayList(to - from);
      for (int row = from; row < to; row++) {
        for (int i = starts[groups[row]]; i < starts[groups[row] + 1]; i++) {
          leftOfPair.add(row);
          rightOfPair.add(rightRows[i]);
        }
      }
      if (rest == null && !left.outer() && !right.outer()) {
        return pairs(leftOfPair, rightOfPair);
      }
      int[] passed =
          rest == null || leftOfPair.isEmpty()
              ? IntStream.range(0, leftOfPair.size()).toArray()
              : rest.rowsWhereTrue(pairs(leftOfPair, rightOfPair), run);
      IntArrayList keptLeft = new IntArrayList(to - from);
      IntArrayList keptRight = new IntArrayList(to - from);
      int next = 0;
      for (int row = from; row < to; row++) {
        int first = next;
        for (; next < passed.length && leftOfPair.getInt(passed[next]) == row; next++) {
          keptLeft.add(row);
          keptRight.add(rightOfPair.getInt(passed[next]));
          matched[rightOfPair.getInt(passed[next])] = true;
        }
        if (left.outer() && next == first) {
          keptLeft.add(row);
          keptRight.add(-1);
        }
      }
      return pairs(keptLeft, keptRight);
    }

    private Batch pairs(IntArrayList leftRows, IntArrayList rightRowsOfPairs) {
      return lefts
          .select(leftRows.toIntArray())
          .with(rights.select(rightRowsOfPairs.toIntArray()).columns());
    }
  }
}
