package io.kylinmr.cube.cubing;

/**
 * What was made of one cuboid.
 *
 * @param sourceRows the rows that its cells stand for; in a correct cube, all the source's
 */
public record CuboidTotals(long cells, long bytes, long sourceRows) {
  public static final CuboidTotals NONE = new CuboidTotals(0, 0, 0);

  public CuboidTotals plus(CuboidTotals other) {
    return new CuboidTotals(
        cells + other.cells, bytes + other.bytes, sourceRows + other.sourceRows);
  }
}
