package io.kylinmr.source.hive.direct;

import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.source.files.parquet.ParquetFile;
import io.kylinmr.source.files.parquet.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.orc.FileFormatException;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;

/** Finds in the footers of ORC and Parquet files whether a scan can read them, and which parts. */
final class ColumnarFiles {
  /** From the narrowest. */
  private static final List<String> INTEGERS = List.of("tinyint", "smallint", "int", "bigint");

  /** A file's pieces and their rows, or else why only Hive can read it. */
  record Contents(List<FilePiece> pieces, long rows, String obstacle) {
    static Contents refused(FilePiece file, String because) {
      return new Contents(List.of(), 0, file.path() + " " + because);
    }
  }

  private final TableFiles files;
  private final boolean parquet;
  private final List<FileScan.Field> fields;
  private final List<TableColumn> columns;
  private final Predicate<Map<String, MinMax>> mayHaveRows;
  private final Set<String> bounded;

  /** {@code mayHaveRows} is given the bounds of the columns {@code bounded}, if there are any. */
  ColumnarFiles(
      TableFiles files,
      FileScan scan,
      Predicate<Map<String, MinMax>> mayHaveRows,
      Set<String> bounded) {
    this.files = files;
    this.mayHaveRows = mayHaveRows;
    this.bounded = bounded;
    parquet = scan.parquet() != null;
    fields = scan.fields().stream().filter(field -> !field.partition()).toList();
    columns = fields.stream().map(FileScan.Field::inParquet).toList();
  }

  /** Several threads may call it at once. */
  Contents read(TableFiles.PartFile file, FilePiece whole) throws IOException {
    List<Boolean> wanted =
        bounded.isEmpty()
            ? List.of(true)
            : files.bounds(file, bounded).stream().map(mayHaveRows::test).toList();
    if (!wanted.contains(true)) {
      return new Contents(List.of(), 0, "");
    }
    return parquet ? rowGroups(file, whole, wanted) : stripes(file, whole);
  }

  private Contents rowGroups(TableFiles.PartFile file, FilePiece whole, List<Boolean> wanted)
      throws IOException {
    try (ParquetFile open = files.openParquet(file.file())) {
      for (TableColumn column : columns) {
        Optional<String> obstacle = open.obstacleTo(column);
        if (obstacle.isPresent()) {
          return Contents.refused(whole, "has " + obstacle.get());
        }
      }
      List<ParquetFile.Group> groups = open.groups();
      List<FilePiece> pieces = new ArrayList<>();
      long rows = 0;
      for (int i = 0; i < groups.size(); i++) {
        if (wanted.size() != groups.size() || wanted.get(i)) {
          pieces.add(whole.between(groups.get(i).start(), groups.get(i).end()));
          rows += groups.get(i).rows();
        }
      }
      return new Contents(pieces, rows, "");
    } catch (ParquetFile.MalformedException e) {
      return Contents.refused(whole, "is not a whole Parquet file");
    }
  }

  private Contents stripes(TableFiles.PartFile file, FilePiece whole) throws IOException {
    try (Reader orc = files.openOrc(file.file())) {
      TypeDescription schema = orc.getSchema();
      return schema.getCategory() == TypeDescription.Category.STRUCT
              && fields.stream().allMatch(field -> fits(schema, field))
          ? new Contents(whole.stripes(orc), orc.getNumberOfRows(), "")
          : Contents.refused(whole, "has other columns than its table");
    } catch (FileFormatException e) {
      return Contents.refused(whole, "is not a whole ORC file");
    }
  }

  /** The column may also have been added or widened since the file was written. */
  private static boolean fits(TypeDescription schema, FileScan.Field field) {
    List<String> names = schema.getFieldNames();
    if (field.position() >= names.size()) {
      return !names.isEmpty() && names.stream().noneMatch(field.name()::equalsIgnoreCase);
    }
    String stored = schema.getChildren().get(field.position()).toString();
    return OrcFolder.hasColumnAt(schema, field.position(), field.name())
        && (stored.equals(field.hiveType())
            || (INTEGERS.contains(stored)
                && INTEGERS.indexOf(stored) < INTEGERS.indexOf(field.hiveType())));
  }
}
