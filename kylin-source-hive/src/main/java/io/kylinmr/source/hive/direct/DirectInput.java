package io.kylinmr.source.hive.direct;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FileInput;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.files.TableReader;
import io.kylinmr.source.hive.direct.DirectTable.Reading;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.task.SplitReader.Records;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** The planned reading of a table, or of a view through the table behind it. */
public final class DirectInput {
  private final Reading files;
  private final @Nullable ViewScan view;

  DirectInput(Reading files, @Nullable ViewScan view) {
    this.files = files;
    this.view = view;
  }

  /** The fact rows that {@link DirectPlanner#plan} has planned to read. */
  public static FactRows savedIn(HadoopFolder work) throws IOException {
    FileInput files = FileInput.savedIn(work);
    if (!work.exists(ViewInput.FILE)) {
      return new FactRows(files.scan().names(), files);
    }
    ViewScan view = work.readJson(ViewInput.FILE, ViewInput.VIEW);
    return new FactRows(view.names(), new ViewInput(files, view));
  }

  void save(HadoopFolder work) throws IOException {
    new FileInput(files.scan(), files.pieces(), work.conf()).save(work);
    if (view != null) {
      work.writeJson(ViewInput.FILE, ViewInput.VIEW, view);
    }
  }

  public Reading files() {
    return files;
  }

  /** Those of a batch's columns. */
  public List<String> names() {
    return view == null ? files.scan().names() : view.names();
  }

  /** Reads some of its pieces. {@code sampled} is asked about each of the table's rows. */
  public Records<RowBatch> open(
      List<FilePiece> pieces, Configuration conf, @Nullable BooleanSupplier sampled)
      throws IOException {
    TableReader rows = new TableReader(files.scan(), pieces, conf, sampled);
    return view == null ? rows : ViewInput.through(view, files.scan().names(), rows);
  }
}
