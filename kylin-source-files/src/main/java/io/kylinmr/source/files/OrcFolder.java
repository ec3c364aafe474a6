package io.kylinmr.source.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;

/** The ORC files under a folder that have rows, as their footers describe them. */
public record OrcFolder(List<File> files) {
  /**
   * A file and its stripes, which are the smallest parts that can be read alone.
   *
   * @param values for each column of a table without nested ones, how many of its rows are not NULL
   */
  public record File(long bytes, long rows, List<Long> values, List<FilePiece> stripes) {}

  /** Skips hidden files and folders, as Hive does. */
  public static OrcFolder read(Path folder, Configuration conf) throws IOException {
    List<File> files = new ArrayList<>();
    collect(folder.getFileSystem(conf), folder, conf, files);
    return new OrcFolder(List.copyOf(files));
  }

  public long rows() {
    return files.stream().mapToLong(File::rows).sum();
  }

  public long valuesIn(int column) {
    return files.stream().mapToLong(file -> file.values().get(column)).sum();
  }

  public long bytes() {
    return files.stream().mapToLong(File::bytes).sum();
  }

  /** Hive finds a column by position or by name, as it is set. Says whether the two agree. */
  public static boolean hasColumnAt(TypeDescription schema, int position, String name) {
    List<String> names = schema.getFieldNames();
    return position < names.size()
        && (names.get(position).equalsIgnoreCase(name)
            || names.stream().allMatch(any -> any.matches("_col\\d+")));
  }

  public static Reader open(Path file, Configuration conf) throws IOException {
    return OrcFile.createReader(file, options(conf));
  }

  /** The same with what a listing has told, which saves two calls to the file system. */
  public static Reader open(FileSystem fs, Path file, long length, Configuration conf)
      throws IOException {
    return OrcFile.createReader(file, options(conf).filesystem(fs).maxLength(length));
  }

  /** With these, dates and timestamps come out as written, in any zone and century. */
  public static OrcFile.ReaderOptions options(Configuration conf) {
    return OrcFile.readerOptions(conf).useUTCTimestamp(true).convertToProlepticGregorian(true);
  }

  private static void collect(FileSystem fs, Path folder, Configuration conf, List<File> files)
      throws IOException {
    FileStatus[] entries = fs.listStatus(folder, FileUtils.HIDDEN_FILES_PATH_FILTER);
    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      if (entry.isDirectory()) {
        collect(fs, entry.getPath(), conf, files);
      } else if (entry.getLen() > 0) {
        try (Reader orc = open(entry.getPath(), conf)) {
          if (orc.getNumberOfRows() > 0) {
            List<Long> values =
                Arrays.stream(orc.getStatistics())
                    .skip(1)
                    .map(ColumnStatistics::getNumberOfValues)
                    .toList();
            files.add(
                new File(
                    entry.getLen(),
                    orc.getNumberOfRows(),
                    values,
                    FilePiece.of(entry, false, List.of(), null).stripes(orc)));
          }
        }
      }
    }
  }
}
