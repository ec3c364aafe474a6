package io.kylinmr.cube.statistics;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.measure.HyperLogLog;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Counts the distinct keys of every cuboid in a mapper's rows, with a HyperLogLog for each. */
public final class CuboidCounter {
  private static final int TUPLES_PER_ROUND = 4096;
  private static final int CACHE_SLOTS = 1 << 18;
  private static final int REGISTER_SHIFT = 14;

  private static final int CUBOIDS_PER_THREAD = 100;
  private static final long ALL_REGISTERS_BYTES = 64 << 20;

  private final int samplingPercentage;
  private final int threads;
  private final int[][] columnsOf;
  private final byte[][] registers;
  private final long[] recentTuples = new long[CACHE_SLOTS];
  private final long[][] batch;
  private final long[] batchTuples = new long[RowBatch.CAPACITY];
  private final long[][] round;
  private int roundSize;
  private long rowsSeen;

  public CuboidCounter(CuboidTree cuboids, int precision, int samplingPercentage, int maxThreads) {

    this.samplingPercentage = samplingPercentage;
    columnsOf = cuboids.ids().stream().map(cuboids::columnsOf).toArray(int[][]::new);
    threads = Math.min(maxThreads, 1 + columnsOf.length / CUBOIDS_PER_THREAD);
    registers = new byte[columnsOf.length][1 << precision];
    batch = new long[cuboids.columnCount()][RowBatch.CAPACITY];
    round = new long[cuboids.columnCount()][TUPLES_PER_ROUND];
  }

  /** The precision asked for, or less if so many counters would not fit in a task. */
  public static int affordablePrecision(CuboidTree cuboids, int wanted) {
    long registersEach = ALL_REGISTERS_BYTES / (cuboids.parents().size() + 1);
    return Math.max(4, Math.min(wanted, 63 - Long.numberOfLeadingZeros(registersEach)));
  }

  /** Takes one row-key column of the next batch, as its fingerprints. */
  public void setColumn(int column, ColumnVector values, int rows, long[] fingerprints) {
    // With one seed, (a, b) and (b, a) would add up to the same hash.
    long seed = Fingerprints.mix(column);
    long nullHash = Fingerprints.mix(~seed) * 31;
    boolean[] nulls = values.nulls();
    long[] hashes = batch[column];
    for (int row = 0; row < rows; row++) {
      hashes[row] = nulls[row] ? nullHash : Fingerprints.mix(fingerprints[row] ^ seed);
      batchTuples[row] += hashes[row];
    }
  }

  /** A hash of each row's key, once the batch's columns have all been set and until it is added. */
  public long[] keyHashes() {
    return batchTuples;
  }

  /** Counts the batch whose columns have all been set. */
  public void addBatch(int rows) {
    for (int row = 0; row < rows; row++) {
      if (isSampled(rowsSeen++) && !isRecent(batchTuples[row])) {
        for (int column = 0; column < batch.length; column++) {
          round[column][roundSize] = batch[column][row];
        }
        if (++roundSize == TUPLES_PER_ROUND) {
          countRound();
        }
      }
    }
    Arrays.fill(batchTuples, 0);
  }

  private boolean isSampled(long row) {
    return samplingPercentage == 100 || row % 100 < samplingPercentage;
  }

  /** A repeated tuple changes no counter, so dropping it saves an update in every cuboid. */
  private boolean isRecent(long tuple) {
    int slot = (int) tuple & (CACHE_SLOTS - 2);
    if (recentTuples[slot] == tuple || recentTuples[slot + 1] == tuple) {
      return true;
    }
    recentTuples[slot + 1] = recentTuples[slot];
    recentTuples[slot] = tuple;
    return false;
  }

  private void countRound() {
    IntStream.range(0, threads)
        .parallel()
        .forEach(
            thread ->
                count(
                    thread * registers.length / threads,
                    (thread + 1) * registers.length / threads));
    roundSize = 0;
  }

  /** A key's hash is the sum of its columns'. Neighbouring cuboids share their leading columns. */
  private void count(int firstCuboid, int endCuboid) {
    long[][] sums = new long[round.length][roundSize];
    int[] summed = {};
    for (int cuboid = firstCuboid; cuboid < endCuboid; cuboid++) {
      int[] columns = columnsOf[cuboid];
      int last = columns.length - 1;
      int[] leading = Arrays.copyOf(columns, last);
      int shared = Arrays.mismatch(summed, leading);
      for (int depth = shared; depth >= 0 && depth < last; depth++) {
        add(sums[depth], round[columns[depth]], sums[depth + 1]);
      }
      summed = leading;
      offer(sums[last], round[columns[last]], registers[cuboid]);
    }
  }

  private static void add(long[] left, long[] right, long[] sums) {
    for (int tuple = 0; tuple < sums.length; tuple++) {
      sums[tuple] = left[tuple] + right[tuple];
    }
  }

  private static void offer(long[] leading, long[] last, byte[] ranks) {
    int mask = ranks.length - 1;
    for (int tuple = 0; tuple < leading.length; tuple++) {
      long sum = leading[tuple] + last[tuple];
      long hash = (sum ^ (sum >>> 32)) * 0x9E3779B97F4A7C15L;
      // The top of a product is its best part, so the rank comes from there.
      int register = (int) (hash >>> REGISTER_SHIFT) & mask;
      int zeros = Long.numberOfLeadingZeros(hash);
      if (zeros >= ranks[register]) {
        ranks[register] = (byte) (zeros + 1);
      }
    }
  }

  /** The {@link HyperLogLog} registers of the cuboid at this place in {@link CuboidTree#ids}. */
  public byte[] registers(int index) {
    if (roundSize > 0) {
      countRound();
    }
    return registers[index];
  }
}
