package io.kylinmr.cube.block;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Kept rows that one task sorted together, and where their blocks are.
 *
 * @param id the task's number in its high half, and the run's within that task in the low
 * @param groupRows the rows of each row group but the last
 * @param bytes of all its blocks
 */
public record RowRun(long id, int rows, int groupRows, long bytes) {
  public static final int INDEX_SLOT = 0;
  public static final int FILTERS_SLOT = 1;
  public static final int FIRST_CHUNK_SLOT = 2;

  /** No cuboid has this shard, or a later one. */
  private static final int FIRST_SHARD = 1 << 15;

  public static long idOf(int task, int number) {
    return ((long) task << Integer.SIZE) | number;
  }

  public static boolean holdsRows(CuboidShard location) {
    return location.shard() >= FIRST_SHARD;
  }

  public static long bytesOf(List<RowRun> runs) {
    return runs.stream().mapToLong(RowRun::bytes).sum();
  }

  /** Fails unless a scan of its blocks found all their bytes. */
  public void checkWhole(long found) throws IOException {
    if (found != bytes) {
      throw new IOException(
          "Storage has %d bytes of a run of kept rows, where %d were built. Refresh its segment."
              .formatted(found, bytes));
    }
  }

  public int groups() {
    return (rows - 1) / groupRows + 1;
  }

  public int rowsIn(int group) {
    return Math.min(groupRows, rows - group * groupRows);
  }

  /** Each task has a shard, so that regions can be cut between their files. */
  public CuboidShard location() {
    return new CuboidShard(FIRST_SHARD + (int) Math.min(FIRST_SHARD - 1, id >>> Integer.SIZE), id);
  }

  /** {@code column} is a place among the kept columns. */
  public byte[] rowKey(int column, int slot) {
    return location()
        .rowKey(
            ByteBuffer.allocate(Short.BYTES + Integer.BYTES)
                .putShort((short) column)
                .putInt(slot)
                .array());
  }
}
