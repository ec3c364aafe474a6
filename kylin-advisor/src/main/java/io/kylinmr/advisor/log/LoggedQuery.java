package io.kylinmr.advisor.log;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the log. It has no parameter's value.
 *
 * @param time when it ended, in UTC milliseconds
 * @param sql cut short where it is very long, as is {@code reason}
 * @param tables those that a query names which gave an answer or part of one, as DB.TABLE
 * @param protocol empty in the entries of releases that did not record it
 */
public record LoggedQuery(
    long time,
    String user,
    String sql,
    Outcome outcome,
    @Nullable String reason,
    long durationMs,
    long rowsReturned,
    List<Scan> scans,
    List<String> tables,
    String protocol) {
  private static final int MAX_SQL = 100_000;
  private static final int SHORT_SQL = 4_000;
  private static final int MAX_REASON = 500;

  /** How a query ended. */
  public enum Outcome {
    ANSWERED,
    PUSHED_DOWN,
    REFUSED,
    OVER_LIMIT,
    /** By a fault of the server or its storage. */
    FAILED,
    /** By a mistake in its SQL, or on a value, before any row had left. */
    INVALID,
    /** By its user or a client that left, before any row had. */
    STOPPED
  }

  /**
   * One read of a cube, with the columns of {@link QueryResult.Dimensions} as ALIAS.COLUMN. The
   * last two are as in {@link QueryResult.Scan}.
   */
  public record Scan(
      String cube,
      long cuboid,
      List<String> stored,
      List<String> needed,
      List<String> filtered,
      long cells,
      boolean keptRows,
      List<String> measures) {}

  /** If the entry is the removed user's, gives it a name that no new user can have. */
  LoggedQuery without(String removed) {
    return user.equalsIgnoreCase(removed)
        ? new LoggedQuery(
            time,
            user + " (removed)",
            sql,
            outcome,
            reason,
            durationMs,
            rowsReturned,
            scans,
            tables,
            protocol)
        : this;
  }

  /** The same with only the start of its SQL, for which the log always has room. */
  LoggedQuery shortened() {
    return new LoggedQuery(
        time,
        user,
        cut(sql, SHORT_SQL),
        outcome,
        reason,
        durationMs,
        rowsReturned,
        scans,
        tables,
        protocol);
  }

  /** How many characters {@link #shortened} would save. */
  int excess() {
    return Math.max(0, sql.length() - SHORT_SQL - 1);
  }

  /** The same, with another reason. */
  public LoggedQuery because(String why) {
    return new LoggedQuery(
        time, user, sql, outcome, why, durationMs, rowsReturned, scans, tables, protocol);
  }

  /** The same, as having come by a protocol. */
  public LoggedQuery by(String used) {
    return new LoggedQuery(
        time, user, sql, outcome, reason, durationMs, rowsReturned, scans, tables, used);
  }

  public static LoggedQuery of(
      long time, String user, String sql, Duration took, QueryResult result) {
    return of(time, user, sql, took, result, result.rows().size());
  }

  /** {@code rows} also counts those that were streamed, which the result lacks. */
  public static LoggedQuery of(
      long time, String user, String sql, Duration took, QueryResult result, long rows) {
    return new LoggedQuery(
        time,
        user,
        cut(sql, MAX_SQL),
        result.pushedDown() ? Outcome.PUSHED_DOWN : Outcome.ANSWERED,
        null,
        took.toMillis(),
        rows,
        result.scans().stream().map(LoggedQuery::scanOf).toList(),
        result.tables(),
        "");
  }

  public static LoggedQuery of(
      long time, String user, String sql, Duration took, InvalidInputException refusal) {
    Outcome outcome =
        refusal instanceof UnanswerableException
            ? Outcome.REFUSED
            : refusal instanceof QueryLimitException ? Outcome.OVER_LIMIT : Outcome.INVALID;
    return unanswered(time, user, sql, took, outcome, String.valueOf(refusal.getMessage()));
  }

  public static LoggedQuery failed(long time, String user, String sql, Duration took) {
    return failed(time, user, sql, took, "The server failed. Its log has the details.");
  }

  /** For a cause that its user was told, such as a stream that is not ready. */
  public static LoggedQuery failed(
      long time, String user, String sql, Duration took, String reason) {
    return unanswered(time, user, sql, took, Outcome.FAILED, reason);
  }

  public static LoggedQuery stopped(long time, String user, String sql, Duration took) {
    return unanswered(
        time, user, sql, took, Outcome.STOPPED, "It was stopped before it had an answer.");
  }

  /** One that was stopped, or failed on a value, when rows had left already. */
  public static LoggedQuery brokenOff(long time, String user, String sql, Duration took) {
    return unanswered(time, user, sql, took, Outcome.ANSWERED, "The answer was broken off.");
  }

  /** The same, as having sent some rows of these tables before it ended. */
  public LoggedQuery afterSending(long rows, List<String> named) {
    return new LoggedQuery(
        time, user, sql, outcome, reason, durationMs, rows, scans, named, protocol);
  }

  private static LoggedQuery unanswered(
      long time, String user, String sql, Duration took, Outcome outcome, String reason) {
    return new LoggedQuery(
        time,
        user,
        cut(sql, MAX_SQL),
        outcome,
        cut(reason, MAX_REASON),
        took.toMillis(),
        0,
        List.of(),
        List.of(),
        "");
  }

  private static Scan scanOf(QueryResult.Scan scan) {
    QueryResult.Dimensions columns = scan.dimensions();
    return new Scan(
        scan.cube(),
        scan.cuboid(),
        names(columns.stored()),
        names(columns.needed()),
        names(columns.filtered()),
        scan.cells(),
        scan.keptRows(),
        scan.measures());
  }

  private static List<String> names(List<ColumnRef> columns) {
    return Lists.transform(columns, ColumnRef::toString);
  }

  private static String cut(String text, int length) {
    return text.length() <= length
        ? text
        : text.substring(
                0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length)
            + "\u2026";
  }

  public boolean isSqlWhole() {
    return !sql.endsWith("\u2026");
  }

  /** Its reads of a cube's cuboids. */
  public List<Scan> scansOf(String cube) {
    return scansOf(cube, false);
  }

  /** Its reads of a cube's kept rows. */
  public List<Scan> rowScansOf(String cube) {
    return scansOf(cube, true);
  }

  private List<Scan> scansOf(String cube, boolean keptRows) {
    return scans.stream()
        .filter(scan -> scan.cube().equalsIgnoreCase(cube) && scan.keptRows() == keptRows)
        .toList();
  }
}
