package io.kylinmr.imports;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.FileHistory;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Detects a file that has been imported before. An ORC file's name starts with the hash of the file
 * that it was made from, so the record of an import is deleted with its rows.
 */
final class DuplicateFiles {
  private static final int HASH_DIGITS = 32;
  private static final Pattern REST =
      Pattern.compile(".*\\.(\\p{XDigit}+)" + Pattern.quote(FileHistory.MARK + ".orc"));

  private final TableName table;
  private final Configuration conf;
  private final List<DataFile> held;

  DuplicateFiles(TableName table, List<DataFile> held, Configuration conf) {
    this.table = table;
    this.held = new ArrayList<>(held);
    this.conf = conf;
  }

  static String nameFor(SourceFile file) throws IOException {
    String hash = MoreFiles.asByteSource(file.path()).hash(Hashing.sha256()).toString();
    return hash.substring(0, HASH_DIGITS) + "-" + UUID.randomUUID() + ".orc";
  }

  /** Names the copy of a file without some rows. The name also has the hash of the original ORC. */
  static String nameOfRest(DataFile file, Configuration conf) throws IOException {
    Matcher rest = REST.matcher(file.name());
    String whole = rest.matches() ? rest.group(1) : file.hashOfBytes(conf);
    return hashIn(file) + UUID.randomUUID() + "." + whole + FileHistory.MARK + ".orc";
  }

  /** The hash and its dash. Empty for a file that Hive or release 0.1.0 wrote. */
  private static String hashIn(DataFile file) {
    return file.name().matches("\\p{XDigit}{%d}-.*".formatted(HASH_DIGITS))
        ? file.name().substring(0, HASH_DIGITS + 1)
        : "";
  }

  /** Refuses a repeat, unless the user forces it. {@code orc} has the file's rows. */
  void admit(SourceFile file, Path orc) throws IOException {
    DataFile fresh = new DataFile(orc.getName(), orc.getFileSystem(conf).getFileStatus(orc));
    String hash = fresh.hashOfBytes(conf);
    for (DataFile other : held) {
      if (!file.options().force() && isSame(fresh, hash, other)) {
        throw new ConflictException(
            "%s is the same as a file that %s gets rows from already, and would double them. To import it again all the same, %s; to correct some days, %s."
                .formatted(
                    file.name(),
                    table,
                    file.advise(Remedy.FORCE),
                    file.advise(Remedy.REPLACE_RANGE)));
      }
    }
    held.add(fresh);
  }

  /** The same rows give the same ORC, even from a file that was since zipped or saved again. */
  private boolean isSame(DataFile fresh, String hash, DataFile other) throws IOException {
    return other.name().startsWith(hashIn(fresh))
        || other.name().contains(hash + FileHistory.MARK)
        || (other.status().getLen() == fresh.status().getLen()
            && other.hashOfBytes(conf).equals(hash));
  }
}
