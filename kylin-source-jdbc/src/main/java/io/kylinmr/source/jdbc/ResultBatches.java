package io.kylinmr.source.jdbc;

import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.TableScan;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of one SELECT in batches. It ends only where the database has said that they do. */
final class ResultBatches {
  private final Session session;
  private final String subject;
  private final ResultSet result;
  private final RowBatch batch;
  private final ValueReader[] readers;
  private boolean ended;

  /** {@code sql} selects the fields, which go with the scan's columns. */
  ResultBatches(Session session, TableScan scan, List<Field> fields, String sql)
      throws IOException, InterruptedException {
    this.session = session;
    subject = "Cannot read %s from the database".formatted(scan.table().name());
    batch = scan.newBatch();
    readers = new ValueReader[fields.size()];
    for (int i = 0; i < readers.length; i++) {
      readers[i] =
          new ValueReader(
              scan.table(), i, fields.get(i), session.dialect().givesUtf8(), batch.column(i));
    }
    result = session.run(subject, () -> session.stream(sql, scan.limit()));
  }

  /** The one batch, filled again; null after the last row. */
  @Nullable RowBatch next() throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    batch.setSize(ended ? 0 : session.run(subject, this::fill));
    return batch.size() == 0 ? null : batch;
  }

  private int fill() throws SQLException {
    for (int row = 0; row < RowBatch.CAPACITY; row++) {
      if (!result.next()) {
        ended = true;
        result.getStatement().close();
        return row;
      }
      for (ValueReader reader : readers) {
        reader.read(result, row);
      }
    }
    return RowBatch.CAPACITY;
  }

  /** After a failure the session is of no more use. */
  void forEach(Consumer<RowBatch> batches) throws IOException, InterruptedException {
    try {
      for (RowBatch next = next(); next != null; next = next()) {
        batches.accept(next);
      }
    } finally {
      abandon();
    }
  }

  /** Ends the session if there are rows left, which a driver would otherwise go on to fetch. */
  void abandon() {
    if (!ended) {
      session.abort();
    }
  }
}
