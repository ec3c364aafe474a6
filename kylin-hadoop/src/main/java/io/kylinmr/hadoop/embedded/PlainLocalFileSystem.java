package io.kylinmr.hadoop.embedded;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local file system without {@code .crc} side files. They buffer writes, which defeats HBase's
 * log syncs, and go stale when a user edits a table's file. Only a build's own files of records
 * have them.
 */
public class PlainLocalFileSystem extends LocalFileSystem {
  /** Ends the name of a file that gets the checksums which HDFS would give it. */
  public static final String CHECKED = ".records";

  private static final byte[] SUMS_MAGIC = {'c', 'r', 'c', 0};

  public PlainLocalFileSystem() {
    this(new NioRawFileSystem());
  }

  PlainLocalFileSystem(NioRawFileSystem raw) {
    super(raw);
    setVerifyChecksum(false);
    setWriteChecksum(false);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (!path.getName().endsWith(CHECKED)) {
      return getRaw().open(path, bufferSize);
    }
    // Hadoop passes over a missing or foreign side file, and a cut between two checksums.
    long expected = getChecksumFileLength(path, getFileStatus(path).getLen());
    Path sums = getChecksumFile(path);
    if (!exists(sums) || getFileStatus(sums).getLen() != expected || !hasHeader(sums)) {
      throw new ChecksumException("Checksum error: " + path + " does not fit its side file", 0);
    }
    return checked().open(path, bufferSize);
  }

  private boolean hasHeader(Path sums) throws IOException {
    try (FSDataInputStream in = getRaw().open(sums)) {
      return Arrays.equals(in.readNBytes(SUMS_MAGIC.length), SUMS_MAGIC)
          && in.readInt() == getBytesPerSum();
    }
  }

  private FileSystem checked() {
    FileSystem checked = new ChecksumFileSystem(getRaw()) {};
    checked.setConf(getConf());
    return checked;
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return (path.getName().endsWith(CHECKED) ? checked() : getRaw())
        .create(path, permission, overwrite, bufferSize, replication, blockSize, progress);
  }
}
