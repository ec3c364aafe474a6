package io.kylinmr.source.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.TableScan;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A condition that has the database leave out rows of other extents, in a form that an index
 * serves. It never leaves out one of this extent.
 *
 * @param sql empty where the database cannot help
 * @param exact whether it leaves out all the others
 */
record RangeSql(String sql, boolean exact) {
  private static final RangeSql NONE = new RangeSql("", false);
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long YEAR = 366 * DAY;

  /** Such texts sort alike under any collation, and need no escapes. A format may hold any text. */
  private static final Pattern PLAIN = Pattern.compile("[0-9 :./T_-]+");

  static RangeSql of(TableScan scan, List<Field> fields, Dialect dialect) {
    Partitioning partitioning = scan.partitioning();
    if (partitioning == null || !RowRange.choosesByTime(scan.extent())) {
      return new RangeSql("", true);
    }
    ColumnRef declared = partitioning.dateColumns().get(0);
    Field field = fields.get(scan.names().indexOf(declared.name()));
    DataType real = requireNonNull(field.type());
    String column = dialect.quoted(field.name());
    PartitionTime times = new PartitionTime(partitioning);
    boolean typed =
        times.form() == PartitionTime.Form.TYPED && real.kind() == declared.type().kind();
    boolean whole = real.isInteger() && declared.type().isInteger();
    boolean millis = whole && times.form() == PartitionTime.Form.EPOCH_MILLIS;
    if (!(scan.extent() instanceof TimeRange range)) {
      return times.usesTimeColumn() || !(typed || millis)
          ? NONE
          : new RangeSql(typed ? dialect.isNoTime(column) : column + " IS NULL", true);
    } else if (millis) {
      return between(column, range.start(), range.end(), true);
    }
    boolean shifted = field.instant() && !ValueReader.zoneOf(scan.table()).equals(ZoneOffset.UTC);
    // A time column places rows within the bounds' days, and a zone moves them by less than one.
    long slack = (shifted ? DAY : 0) + (times.usesTimeColumn() ? DAY : 0);
    long start = LongMath.saturatedSubtract(range.start(), slack);
    long end =
        LongMath.saturatedAdd(range.end(), slack > 0 && !times.pattern().has("d") ? YEAR : slack);
    boolean endless = end > PartitionTime.LAST;
    if (typed) {
      LongFunction<String> bound =
          time ->
              real.kind() == DataType.Kind.DATE
                  ? dialect.literal(PartitionTime.dateTime(time).toLocalDate())
                  : dialect.literal(PartitionTime.dateTime(time));
      return between(column, bound.apply(start), endless ? null : bound.apply(end), slack == 0);
    } else if (whole && times.form() == PartitionTime.Form.YEAR_MONTH_DAY) {
      return between(
          column,
          PartitionTime.dateTime(start).getYear(),
          PartitionTime.dateTime(end).getYear() + 1,
          false);
    } else if (times.form() != PartitionTime.Form.SORTED) {
      return NONE;
    }
    String first = times.pattern().format(PartitionTime.dateTime(start));
    String last = times.pattern().format(PartitionTime.dateTime(end));
    if (whole && times.pattern().isAllDigits()) {
      return between(column, first, endless ? null : last, false);
    }
    boolean text =
        declared.type().isText()
            && Field.kindOf(field.spelling()).matches("(var)?char|character( varying)?|text");
    return text && PLAIN.matcher(first + last).matches()
        ? between(column, "'" + first + "'", endless ? null : "'" + last + "'", false)
        : NONE;
  }

  private static RangeSql between(
      String column, Object start, @Nullable Object end, boolean exact) {
    return new RangeSql(
        column + " >= " + start + (end == null ? "" : " AND " + column + " < " + end), exact);
  }
}
