package io.kylinmr.hive.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.source.files.OrcFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.Reader;
import org.apache.orc.Writer;

/**
 * The history of an ORC file from which imports have cut rows: the original file, then the rows of
 * each cut. Stamps hash these steps in place of the file, so a cut makes stale only the segments
 * whose days it touches.
 */
public record FileHistory(List<Step> steps) {
  /** A file as it was listed, and the bounds of its columns. */
  public record Step(String name, long length, long modified, Map<String, MinMax> bounds) {
    static Step of(DataFile file, Map<String, MinMax> bounds) {
      return new Step(
          file.name(), file.status().getLen(), file.status().getModificationTime(), bounds);
    }
  }

  /** In the name of each file that has a history, so that other footers need not be read. */
  public static final String MARK = ".cut";

  private static final String KEY = "kylinmr.file-history";
  private static final Json<FileHistory> FORMAT = new Json<>("file-history", 1, FileHistory.class);

  /** {@code columns} are all that the file holds, in order. */
  public static FileHistory of(DataFile file, List<HiveTable.Field> columns, Configuration conf)
      throws IOException {
    Optional<FileHistory> stored = storedIn(file, conf);
    return stored.isPresent()
        ? stored.get()
        : new FileHistory(List.of(Step.of(file, OrcStatistics.read(file.status(), columns, conf))));
  }

  static Optional<FileHistory> storedIn(DataFile file, Configuration conf) throws IOException {
    if (!file.name().contains(MARK)) {
      return Optional.empty();
    }
    try (Reader orc = OrcFolder.open(file.status().getPath(), conf)) {
      return orc.hasMetadataValue(KEY)
          ? Optional.of(
              FORMAT.read(UTF_8.decode(orc.getMetadataValue(KEY)).toString(), file.name()))
          : Optional.empty();
    }
  }

  /** {@code cut} has the rows that were taken out, and a name that no other file has had. */
  public FileHistory without(DataFile cut, List<HiveTable.Field> columns, Configuration conf)
      throws IOException {
    List<Step> all = new ArrayList<>(steps);
    all.add(Step.of(cut, OrcStatistics.read(cut.status(), columns, conf)));
    return new FileHistory(all);
  }

  public void writeTo(Writer orc) {
    orc.addUserMetadata(KEY, ByteBuffer.wrap(FORMAT.write(this).getBytes(UTF_8)));
  }
}
