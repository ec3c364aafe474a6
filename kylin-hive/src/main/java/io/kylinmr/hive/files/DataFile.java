package io.kylinmr.hive.files;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.kylinmr.hadoop.site.SiteJars;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;

/**
 * A file that holds a table's rows.
 *
 * @param name relative to the folder of its table or partition, so that it survives a move
 */
public record DataFile(String name, FileStatus status) {
  /** All under a folder but the empty ones, and the hidden ones that Hive skips. */
  public static List<DataFile> under(Path folder, Configuration conf) throws IOException {
    return under(folder, SiteJars.fileSystemOf(folder, conf));
  }

  static List<DataFile> under(Path folder, FileSystem fs) throws IOException {
    List<DataFile> files = new ArrayList<>();
    collect(folder, "", fs, files);
    return files;
  }

  private static void collect(Path folder, String prefix, FileSystem fs, List<DataFile> files)
      throws IOException {
    FileStatus[] entries;
    try {

      entries = fs.listStatus(folder, FileUtils.HIDDEN_FILES_PATH_FILTER);

    } catch (FileNotFoundException e) {
      // To Hive, a missing folder has no rows.
      return;
    }
    for (FileStatus entry : entries) {
      String name = prefix + entry.getPath().getName();
      if (entry.isDirectory()) {
        collect(entry.getPath(), name + "/", fs, files);
      } else if (entry.getLen() > 0) {
        files.add(new DataFile(name, entry));
      }
    }
  }

  public boolean isInSubfolder() {
    return name.contains("/");
  }

  /** The folders between it and that of its table or partition, without their file system. */
  List<Path> subfolders() {
    Path own = Path.getPathWithoutSchemeAndAuthority(status.getPath());
    return Stream.iterate(own.getParent(), Path::getParent)
        .limit(name.chars().filter(c -> c == '/').count())
        .toList();
  }

  /** Reads the whole file. */
  public String hashOfBytes(Configuration conf) throws IOException {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    try (InputStream in = status.getPath().getFileSystem(conf).open(status.getPath())) {
      in.transferTo(Funnels.asOutputStream(hasher));
    }
    return hasher.hash().toString();
  }
}
