package io.kylinmr.postgres.session;

import static java.util.Objects.requireNonNull;

import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.service.security.Caller;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement with its parameters' values, whose rows are read in order. A cursor is one too. */
final class Portal implements Closeable {
  /** How long it stays open. */
  enum Lifetime {
    TRANSACTION,
    /** WITH HOLD, which a rollback of its own transaction still closes. */
    SESSION_ONCE_COMMITTED,
    SESSION
  }

  private final Prepared prepared;
  private final List<Parameter> parameters;
  private final List<Boolean> binary;
  private Lifetime lifetime;
  private @Nullable Caller caller;
  private Statement.@Nullable Result result;
  private @Nullable List<PgColumn> columns;
  private long taken;
  private boolean closed;

  /** {@code binary} is empty for text, or has one entry for all columns, or one for each. */
  Portal(Prepared prepared, List<Parameter> parameters, List<Boolean> binary, Lifetime lifetime) {
    this.prepared = prepared;
    this.parameters = parameters;
    this.binary = binary;
    this.lifetime = lifetime;
  }

  static boolean isBinary(List<Boolean> formats, int index) {
    return !formats.isEmpty() && formats.get(formats.size() == 1 ? 0 : index);
  }

  Prepared prepared() {
    return prepared;
  }

  List<Boolean> binary() {
    return binary;
  }

  long bytes() {
    return prepared.bytes()
        + binary.size() * 8L
        + parameters.stream()
            .mapToLong(one -> 64 + (one.value() instanceof String text ? 2L * text.length() : 0))
            .sum();
  }

  /** Says whether it stays open when a transaction ends. */
  boolean outlives(boolean committed) {
    if (committed && lifetime == Lifetime.SESSION_ONCE_COMMITTED) {
      lifetime = Lifetime.SESSION;
    }
    return lifetime == Lifetime.SESSION;
  }

  /** Runs the statement, unless that has been done. Its rows are for the rights of that moment. */
  Statement.Result start(Caller now) throws IOException {
    if (closed) {
      throw SqlState.INVALID_CURSOR_NAME.error("The cursor has failed. Run its query again.");
    } else if (caller != null && !now.equals(caller)) {
      throw SqlState.INSUFFICIENT_PRIVILEGE.error(
          "Your rights have changed since the cursor was opened. Run its query again.");
    }
    if (result == null) {
      result = prepared.statement().runner().run(parameters);
      caller = now;
    } else if (result.cursor() != null) {
      result.cursor().start(now);
    }
    return result;
  }

  /**
   * For a portal that was started, and gives rows.
   *
   * @param describing whether the client is about to be told these
   */
  List<PgColumn> columns(Spool.Watch watch, boolean describing) throws IOException {
    if (columns == null) {
      List<PgColumn> actual = rows().awaitColumns(watch);
      if (binary.size() > 1 && binary.size() != actual.size()) {
        throw SqlState.PROTOCOL_VIOLATION.error(
            "The client gave %d formats for %d columns.", binary.size(), actual.size());
      }
      if (describing) {
        prepared.setDescribed(actual);
      }
      columns = prepared.asDescribed(actual);
    }
    return columns;
  }

  Spool rows() {
    return requireNonNull(requireNonNull(result).rows());
  }

  /** Null after the last. */
  @Nullable ByteBuffer nextRow(Spool.Watch watch) throws IOException {
    Statement.Result source = requireNonNull(result);
    if (taken >= source.limit()) {
      return null;
    }
    taken++;
    return source.cursor() != null ? source.cursor().nextRow(watch) : rows().nextRow(watch);
  }

  /** Its client drops the rows that came before an error, so going on would leave a gap. */
  void fail() {
    close();
    if (result != null && result.cursor() != null) {
      result.cursor().close();
    }
  }

  @Override
  public void close() {
    closed = true;
    if (result != null && result.rows() != null && result.cursor() == null) {
      result.rows().close();
    }
  }
}
