package io.kylinmr.catalog.reader;

import com.google.common.base.CharMatcher;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and checks a measure's returntype. */
final class ReturnTypes {
  /** As in {@code topn(100,4)} and the older {@code hllc12}. */
  private static final Pattern SIZED =
      Pattern.compile("([a-z_]+)(?:(\\d{1,9})|\\((\\d{1,9})(?:,\\d{1,9})?\\))?");

  private ReturnTypes() {}

  /** The measure's size, as {@link Measure#size} has it. */
  static int read(Node node, Measure.Kind kind, List<ColumnRef> columns) {
    return switch (kind) {
      case COUNT -> numeric(node, List.of());
      case SUM, MIN, MAX -> numeric(node, columns);
      case APPROXIMATE_COUNT_DISTINCT -> size(node, "hllc", 4, 18, 12);
      case TOP_N -> size(node, "topn", 1, 10_000, 100);
      case PERCENTILE -> size(node, "percentile", 1, 100_000, 100);
      case EXTENDED_COLUMN -> size(node, "extendedcolumn", 1, 65_535, 256);
      case EXACT_COUNT_DISTINCT -> named(node, "bitmap", "bitmap_map");
      case RAW -> named(node, "raw");
      case STDDEV_SUM -> named(node, "stddev_sum");
    };
  }

  private static int named(Node node, String... names) {
    node.oneOf(names);
    return 0;
  }

  private static int size(Node node, String name, int min, int max, int otherwise) {
    String text = node.text().orElse(name);
    Matcher parts =
        SIZED.matcher(CharMatcher.whitespace().removeFrom(text).toLowerCase(Locale.ROOT));
    if (parts.matches() && parts.group(1).equals(name)) {
      String digits = parts.group(2) == null ? parts.group(3) : parts.group(2);
      int size = digits == null ? otherwise : Integer.parseInt(digits);
      if (min <= size && size <= max) {
        return size;
      }
    }
    node.error("This must be %s(%d) to %s(%d), but is '%s'.", name, min, name, max, text);
    return otherwise;
  }

  private static int numeric(Node node, List<ColumnRef> columns) {
    Optional<DataType> declared = node.parse(DataType::parse);
    if (declared.isPresent() && !declared.get().isNumeric()) {
      node.error("This must be a numeric type, but is %s. Leave it out.", declared.get());
    } else if (declared.isPresent() && !columns.isEmpty()) {
      ColumnRef column = columns.get(0);
      if (isTooNarrow(declared.get(), column.type())) {
        node.error(
            "%s is too narrow for %s, which is %s. Widen it, or leave it out.",
            declared.get(), column, column.type());
      }
    }
    return 0;
  }

  /** Sums are always widened, so a type need only hold the column's own values. */
  private static boolean isTooNarrow(DataType declared, DataType column) {
    if (declared.isFloatingPoint() || !column.isNumeric()) {
      return false;
    }
    if (declared.isInteger() && !column.isInteger()) {
      return true;
    }
    return !column.isFloatingPoint()
        && (declared.scale() < column.scale() || declared.integerDigits() < column.integerDigits());
  }
}
