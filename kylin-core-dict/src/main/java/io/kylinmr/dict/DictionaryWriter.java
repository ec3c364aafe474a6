package io.kylinmr.dict;

import io.kylinmr.dict.bytes.ByteWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Streams sorted parts into a dictionary's file, holding one piece of each. The bytes depend only
 * on the values, not on how they were partitioned.
 */
public final class DictionaryWriter {
  private static final int FLUSH_BYTES = 1 << 16;

  /** Gives the next values of a part, at least one, in ascending order. */
  @FunctionalInterface
  public interface Pieces {
    ValueList next() throws IOException;
  }

  /** Some of a dictionary's values, which no other part has. */
  public record Part(int size, Pieces pieces) {}

  private DictionaryWriter() {}

  /** The size of the dictionary that these parts make. */
  public static int sizeOf(List<Part> parts) {
    long size = parts.stream().mapToLong(Part::size).sum();
    ValueList.checkFits(size);
    return (int) size;
  }

  /** Leaves {@code file} open. */
  public static void merge(List<Part> parts, OutputStream file) throws IOException {
    Dictionary.FORMAT.write(content -> writeValues(parts, content), file);
  }

  private static void writeValues(List<Part> parts, OutputStream content) throws IOException {
    PriorityQueue<Cursor> cursors =
        new PriorityQueue<>(
            (left, right) -> left.piece.compare(left.index, right.piece, right.index));
    for (Part part : parts) {
      if (part.size() > 0) {
        cursors.add(new Cursor(part));
      }
    }
    ByteWriter out = new ByteWriter();
    out.writeVarint(sizeOf(parts));
    ValueList before = null;
    int previous = 0;
    long valueBytes = 0;
    while (!cursors.isEmpty()) {
      Cursor least = cursors.remove();
      least.piece.writeAfter(before, previous, least.index, out);
      before = least.piece;
      previous = least.index;
      valueBytes += before.lengthOf(previous);
      // Parts that each fit can add up to a dictionary that no task could read.
      ValueList.checkFits(valueBytes);
      if (least.advance()) {
        cursors.add(least);
      }
      if (out.size() >= FLUSH_BYTES) {
        content.write(out.drain());
      }
    }
    content.write(out.drain());
  }

  private static final class Cursor {
    private final Pieces pieces;
    private ValueList piece;
    private int index;
    private int left;

    Cursor(Part part) throws IOException {
      pieces = part.pieces();
      piece = pieces.next();
      left = part.size();
    }

    boolean advance() throws IOException {
      if (--left > 0 && ++index == piece.size()) {
        piece = pieces.next();
        index = 0;
      }
      return left > 0;
    }
  }
}
