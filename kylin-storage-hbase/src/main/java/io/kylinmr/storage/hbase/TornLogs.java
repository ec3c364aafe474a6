package io.kylinmr.storage.hbase;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.wal.WALFactory;
import org.apache.hadoop.hbase.wal.WALStreamReader;
import org.apache.hbase.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.slf4j.LoggerFactory;

/**
 * A power cut can leave a local file longer than its data, with zeros at the end. HBase expects
 * only logs that are cut short, and would try for ever to replay such a one.
 */
final class TornLogs {
  /** The zeros may begin inside an entry's key, which is shorter than this. */
  private static final int LONGEST_KEY = 256;

  private TornLogs() {}

  /** Call it before HBase starts on this folder. */
  static void cutShort(Path data, Configuration conf) throws IOException {
    for (Path folder : List.of(data.resolve("WALs"), data.resolve("MasterData/WALs"))) {
      if (Files.isDirectory(folder)) {
        try (Stream<Path> all = Files.walk(folder)) {
          for (Path log : all.filter(Files::isRegularFile).toList()) {
            cut(log, conf);
          }
        }
      }
    }
  }

  private static void cut(Path log, Configuration conf) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
      long zeros = startOfZeros(file);
      if (zeros < file.length()) {
        // A whole entry may end in zeros too, so only the log's reader can say where to cut.
        long end = zeros == 0 ? 0 : firstBadKey(log, conf);
        if (end >= 0 && zeros <= end + LONGEST_KEY) {
          LoggerFactory.getLogger(TornLogs.class).warn("{} ends in an unfinished write", log);
          file.setLength(end);
        }
      }
    }
  }

  private static long startOfZeros(RandomAccessFile file) throws IOException {
    byte[] piece = new byte[1 << 16];
    for (long end = file.length(); end > 0; end -= piece.length) {
      long start = Math.max(0, end - piece.length);
      file.seek(start);
      file.readFully(piece, 0, (int) (end - start));
      for (int count = (int) (end - start); count > 0; count--) {
        if (piece[count - 1] != 0) {
          return start + count;
        }
      }
    }
    return 0;
  }

  /** -1 if there is none. Any other failure is left to HBase. */
  private static long firstBadKey(Path log, Configuration conf) {
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(log.toUri());
    long position = -1;
    try (WALStreamReader entries =
        WALFactory.createStreamReader(path.getFileSystem(conf), path, conf)) {
      do {
        position = entries.getPosition();
      } while (entries.next() != null);
      return -1;
    } catch (IOException e) {
      return e.getCause() instanceof InvalidProtocolBufferException ? position : -1;
    }
  }
}
