package io.kylinmr.source.files;

import io.kylinmr.cube.stored.Folder;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;

/** Some columns of some files, as batches of rows. */
public record FileInput(FileScan scan, List<FilePiece> pieces, Configuration conf)
    implements TaskInput<RowBatch>, NeedsTokens {
  /** Earlier versions of these lack only optional fields. */
  private static final Json<FileScan> SCAN =
      new Json<>("file-scan", 3, FileScan.class, List.of(version1 -> {}, version2 -> {}));

  private static final Json<Pieces> PIECES =
      new Json<>("file-pieces", 2, Pieces.class, List.of(version1 -> {}));
  private static final String SCAN_FILE = "file-scan.json";
  private static final String PIECES_FILE = "file-pieces.json";
  private static final Json<FileSplit> SPLIT =
      new Json<>("file-split", 2, FileSplit.class, List.of(version1 -> {}));

  private record Pieces(List<FilePiece> pieces) {}

  /** It has the scan too, since Hadoop's XML configuration cannot hold every text for NULL. */
  private record FileSplit(FileScan scan, List<FilePiece> pieces) {}

  /**
   * Every column of the ORC files under a folder. They must have these types, in this order, under
   * any names.
   */
  public static FileInput ofOrc(Path folder, List<Column> columns, Configuration conf)
      throws IOException {
    List<FileScan.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      DataType type = column.type();
      fields.add(
          new FileScan.Field(
              column.name(), type, type.toString(), false, fields.size(), List.of()));
    }
    List<FilePiece> stripes =
        OrcFolder.read(folder, conf).files().stream()
            .flatMap(file -> file.stripes().stream())
            .toList();
    return new FileInput(new FileScan(null, null, fields, null), stripes, conf);
  }

  /** Reads what {@link #save} wrote. */
  public static FileInput savedIn(HadoopFolder work) throws IOException {
    return new FileInput(
        work.readJson(SCAN_FILE, SCAN), work.readJson(PIECES_FILE, PIECES).pieces(), work.conf());
  }

  public void save(Folder work) throws IOException {
    work.writeJson(SCAN_FILE, SCAN, scan);
    work.writeJson(PIECES_FILE, PIECES, new Pieces(pieces));
  }

  @Override
  public Class<PieceReader> reader() {
    return PieceReader.class;
  }

  @Override
  public Map<String, String> settings() {
    return Map.of();
  }

  @Override
  public List<Split> splits(long bytesEach) throws IOException {
    List<Split> splits = new ArrayList<>();
    FileSystems systems = new FileSystems(conf);
    for (List<FilePiece> group : FilePiece.group(pieces, bytesEach)) {
      FilePiece largest = Collections.max(group, Comparator.comparingLong(FilePiece::length));
      largest.checkUnchanged(systems);
      Path file = new Path(largest.path());
      splits.add(
          new Split(
              SPLIT.write(new FileSplit(scan, group)),
              group.stream().mapToLong(FilePiece::length).sum(),
              List.of(
                  systems
                      .of(file)
                      .getFileBlockLocations(file, largest.start(), largest.length())[0]
                      .getHosts())));
    }
    return splits;
  }

  /** A table's partitions may be on several file systems. */
  @Override
  public void addTokens(Credentials credentials, Configuration job) throws IOException {
    TokenCache.obtainTokensForNamenodes(
        credentials,
        pieces.stream()
            .map(piece -> new Path(piece.path()).getParent())
            .distinct()
            .toArray(Path[]::new),
        job);
  }

  /** Reads one of the splits. */
  public static final class PieceReader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task) throws IOException {
      FileSplit files = SPLIT.read(split, "A split");
      return new TableReader(files.scan(), files.pieces(), HadoopTask.of(task).conf(), null);
    }
  }
}
