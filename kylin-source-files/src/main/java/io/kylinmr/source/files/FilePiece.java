package io.kylinmr.source.files;

import io.kylinmr.metadata.error.InvalidInputException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.jspecify.annotations.Nullable;

/**
 * Some bytes of a table's file, as it was when it was listed.
 *
 * @param divisible whether a reader can start anywhere in it
 * @param partition the values of the table's partition columns, as the partition's name has them
 * @param columns how many of the table's columns its partition has, the others being NULL; null for
 *     all
 */
public record FilePiece(
    String path,
    long fileLength,
    long modified,
    long start,
    long length,
    boolean divisible,
    List<String> partition,
    @Nullable Integer columns) {
  public static FilePiece of(
      FileStatus file, boolean divisible, List<String> partition, @Nullable Integer columns) {
    return new FilePiece(
        file.getPath().toString(),
        file.getLen(),
        file.getModificationTime(),
        0,
        file.getLen(),
        divisible,
        partition,
        columns);
  }

  public FilePiece between(long from, long to) {
    return new FilePiece(
        path, fileLength, modified, from, to - from, divisible, partition, columns);
  }

  /** The pieces of an ORC file that can be read alone. */
  public List<FilePiece> stripes(org.apache.orc.Reader orc) {
    return orc.getStripes().stream()
        .map(stripe -> between(stripe.getOffset(), stripe.getOffset() + stripe.getLength()))
        .toList();
  }

  long end() {
    return start + length;
  }

  public FileSplit split() {
    return new FileSplit(new Path(path), start, length, new String[0]);
  }

  /** Tasks that each read another version of a file would lose or double rows. */
  void checkUnchanged(FileSystems systems) throws IOException {
    Path file = new Path(path);
    try {
      FileStatus now = systems.of(file).getFileStatus(file);
      if (now.getLen() != fileLength || now.getModificationTime() != modified) {
        throw changed("changed");
      }
    } catch (FileNotFoundException e) {
      throw changed("was removed");
    }
  }

  private InvalidInputException changed(String how) {
    return new InvalidInputException(
        "The source file %s %s while the build was reading its table. Resume the job to read the table again."
            .formatted(path, how));
  }

  /** Packs pieces, in order, into groups of about {@code groupBytes}, cutting those that can be. */
  public static List<List<FilePiece>> group(List<FilePiece> pieces, long groupBytes) {
    Map<Long, List<FilePiece>> groups = new TreeMap<>();
    long position = 0;
    for (FilePiece piece : pieces) {
      for (long from = piece.start; from < piece.end(); ) {
        long left = piece.end() - from;
        long taken = piece.divisible ? Math.min(left, groupBytes - position % groupBytes) : left;
        append(
            groups.computeIfAbsent((position + taken / 2) / groupBytes, key -> new ArrayList<>()),
            piece.between(from, from + taken));
        from += taken;
        position += taken;
      }
    }
    return List.copyOf(groups.values());
  }

  private static void append(List<FilePiece> group, FilePiece piece) {
    FilePiece last = group.isEmpty() ? null : group.get(group.size() - 1);
    if (last != null
        && last.path.equals(piece.path)
        && last.end() == piece.start
        && last.partition.equals(piece.partition)) {
      group.set(group.size() - 1, last.between(last.start, piece.end()));
    } else {
      group.add(piece);
    }
  }
}
