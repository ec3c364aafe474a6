package io.kylinmr.cube.measure;

import com.google.common.primitives.Doubles;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;

/**
 * What some TOP_N lists may have lost. {@link TopTotals} explains both figures. The arrays are
 * filled by whoever makes them, and then never change.
 */
final class TopBounds {
  /** For each cell. */
  final double[] rest;

  /** For each entry. */
  final double[] slack;

  private TopBounds(double[] rest, double[] slack) {
    this.rest = rest;
    this.slack = slack;
  }

  static TopBounds ofCompleteLists(int cells, int entries) {
    double[] rest = new double[cells];
    Arrays.fill(rest, Double.NEGATIVE_INFINITY);
    return new TopBounds(rest, new double[entries]);
  }

  static TopBounds concat(List<TopBounds> parts) {
    return new TopBounds(
        Doubles.concat(parts.stream().map(part -> part.rest).toArray(double[][]::new)),
        Doubles.concat(parts.stream().map(part -> part.slack).toArray(double[][]::new)));
  }

  TopBounds select(int[] cells, int[] entries) {
    return new TopBounds(
        Arrays.stream(cells).mapToDouble(cell -> rest[cell]).toArray(),
        Arrays.stream(entries).mapToDouble(entry -> slack[entry]).toArray());
  }

  TopBounds slice(int from, int to, int[] offsets) {
    return new TopBounds(
        Arrays.copyOfRange(rest, from, to), Arrays.copyOfRange(slack, offsets[from], offsets[to]));
  }

  void write(int cell, int[] offsets, ByteWriter out) {
    out.writeVarint(Double.doubleToLongBits(rest[cell]));
    out.writeDoubles(slack, offsets[cell], offsets[cell + 1]);
  }

  void read(int cell, int[] offsets, ByteReader in) {
    rest[cell] = Double.longBitsToDouble(in.readVarint());
    double[] stored = in.readDoubles(offsets[cell + 1] - offsets[cell]);
    System.arraycopy(stored, 0, slack, offsets[cell], stored.length);
  }

  /** For a list that may have lost anything. */
  void setUnknown(int cell, int[] offsets) {
    rest[cell] = Double.POSITIVE_INFINITY;
    Arrays.fill(slack, offsets[cell], offsets[cell + 1], Double.POSITIVE_INFINITY);
  }
}
