package io.kylinmr.catalog.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.Measure.Kind;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ColumnScope;
import io.kylinmr.metadata.model.ExpressionCompiler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns a function as written into a measure. */
record MeasureReader(ColumnScope scope, Dimensions dimensions, ExpressionCompiler compiler) {
  static final String ROW_COUNT = "_COUNT_";
  private static final int MAX_PARAMETERS = 64;

  private static final String ENCODING = "topn.encoding.";
  private static final String ENCODING_VERSION = "topn.encoding_version.";
  private static final Map<String, Kind> FUNCTIONS =
      Map.ofEntries(
          Map.entry("COUNT", Kind.COUNT),
          Map.entry("SUM", Kind.SUM),
          Map.entry("MIN", Kind.MIN),
          Map.entry("MAX", Kind.MAX),
          Map.entry("APPROX_COUNT_DISTINCT", Kind.APPROXIMATE_COUNT_DISTINCT),
          Map.entry("COUNT_DISTINCT", Kind.EXACT_COUNT_DISTINCT),
          Map.entry("TOP_N", Kind.TOP_N),
          Map.entry("PERCENTILE", Kind.PERCENTILE),
          Map.entry("PERCENTILE_APPROX", Kind.PERCENTILE),
          Map.entry("EXTENDED_COLUMN", Kind.EXTENDED_COLUMN),
          Map.entry("RAW", Kind.RAW),
          Map.entry("STDDEV_SUM", Kind.STDDEV_SUM));
  private static final Set<Kind> TAKE_A_CONSTANT =
      Set.of(Kind.COUNT, Kind.SUM, Kind.MIN, Kind.MAX, Kind.TOP_N);
  private static final Set<Kind> TAKE_A_NUMBER =
      Set.of(Kind.SUM, Kind.MIN, Kind.MAX, Kind.TOP_N, Kind.PERCENTILE, Kind.STDDEV_SUM);

  /** Empty if the function or a parameter could not be read. */
  Optional<Measure> read(Optional<String> name, MeasureCall call) {
    Kind kind = kindOf(call);
    if (kind == null || !hasRightParameterCount(kind, call)) {
      return Optional.empty();
    }
    Long constant = null;
    List<ColumnRef> columns = new ArrayList<>();
    for (int i = 0; i < call.arguments().size(); i++) {
      MeasureCall.Argument argument = call.arguments().get(i);
      if (!argument.constant()) {
        column(kind, i, argument).ifPresent(columns::add);
      } else if (i == 0 && TAKE_A_CONSTANT.contains(kind)) {
        constant = kind == Kind.COUNT ? Long.valueOf(1) : constant(argument);
      } else {
        argument.node().error("%s needs a column here, not %s.", call.function(), argument.text());
      }
    }
    int size = ReturnTypes.read(call.returnType(), kind, columns);
    if (columns.size() + (constant == null ? 0 : 1) < call.arguments().size()) {
      return Optional.empty();
    }
    int ownColumns = kind != Kind.TOP_N ? columns.size() : constant == null ? 1 : 0;
    List<KeyColumn> groupBy = groupBy(columns.subList(ownColumns, columns.size()), call);
    return Optional.of(
        new Measure(
            name.orElse(defaultName(kind, call)),
            kind,
            columns.subList(0, ownColumns),
            constant,
            groupBy,
            size));
  }

  private static @Nullable Kind kindOf(MeasureCall call) {
    Kind kind = FUNCTIONS.get(call.function());
    if (call.function().equals("AVG")) {
      call.node().error("A cube keeps no AVG. Give SUM and COUNT of the column, which yield it.");
    } else if (kind == null) {
      call.node()
          .error(
              "'%s' is not a measure function. Use one of %s.",
              call.function(), String.join(", ", new TreeSet<>(FUNCTIONS.keySet())));
    }
    boolean sketch = call.returnType().text().orElse("").matches("(?is)hllc.*");
    return kind == Kind.EXACT_COUNT_DISTINCT && sketch ? Kind.APPROXIMATE_COUNT_DISTINCT : kind;
  }

  private static boolean hasRightParameterCount(Kind kind, MeasureCall call) {
    int count = call.arguments().size();
    int min = kind == Kind.TOP_N || kind == Kind.EXTENDED_COLUMN ? 2 : 1;
    int max = kind == Kind.TOP_N || kind == Kind.APPROXIMATE_COUNT_DISTINCT ? MAX_PARAMETERS : min;
    if (count >= min && count <= max) {
      return true;
    }
    String expected =
        switch (kind) {
          case COUNT -> "one column, or the constant 1";
          case TOP_N -> "the column to sum, then 1 to " + (max - 1) + " grouping columns";
          case EXTENDED_COLUMN -> "its host dimension, then the column to carry";
          case APPROXIMATE_COUNT_DISTINCT -> "1 to " + max + " columns";
          default -> "one column";
        };
    call.node().error("%s takes %s, but has %d parameters.", call.function(), expected, count);
    return false;
  }

  private Optional<ColumnRef> column(Kind kind, int position, MeasureCall.Argument argument) {

    if (position == 0 && kind == Kind.EXTENDED_COLUMN) {
      return dimensions.find(argument.text(), argument.node());
    }
    Optional<ColumnRef> column = scope.expression(argument.text(), argument.node(), compiler);
    if (position == 0
        && TAKE_A_NUMBER.contains(kind)
        && column.isPresent()
        && !column.get().type().isNumeric()) {
      argument
          .node()
          .error(
              "%s needs a number, but %s is %s.%s",
              kind,
              column.get(),
              column.get().type(),
              kind == Kind.MIN || kind == Kind.MAX
                  ? " Queries can take its MIN and MAX if you make it a dimension, or keep its rows."
                  : "");
    }
    return column;
  }

  private static @Nullable Long constant(MeasureCall.Argument argument) {
    Long value = Longs.tryParse(argument.text());
    if (value == null) {
      argument.node().error("A constant must be a whole number, and '%s' is not.", argument.text());
    }
    return value;
  }

  private List<KeyColumn> groupBy(List<ColumnRef> columns, MeasureCall call) {
    if (Set.copyOf(columns).size() < columns.size()) {
      call.node().error("A grouping column is listed twice in %s.", columns);
    }
    Map<ColumnRef, Encoding> encodings = new HashMap<>();
    for (String key : call.configuration().fieldNames()) {
      Node value = call.configuration().get(key);
      Optional<ColumnRef> column =
          key.startsWith(ENCODING)
              ? scope
                  .expression(key.substring(ENCODING.length()), value, compiler)
                  .filter(columns::contains)
              : Optional.empty();
      if (column.isPresent()) {
        encodings.put(column.get(), EncodingReader.read(value, column));
      } else if (!key.startsWith(ENCODING_VERSION)) {
        value.note("This is not the encoding of a TOP_N grouping column, and has no effect.");
      }
    }
    return columns.stream()
        .map(column -> new KeyColumn(column, encodings.getOrDefault(column, Encoding.DICT)))
        .toList();
  }

  private String defaultName(Kind kind, MeasureCall call) {
    if (kind == Kind.COUNT && call.arguments().get(0).constant()) {
      return ROW_COUNT;
    }
    return call.arguments().stream()
        .map(this::nameOf)
        .collect(joining("_", call.function() + "_", ""));
  }

  /** An expression's first words, and a hash that tells A + B from A * B. */
  private String nameOf(MeasureCall.Argument argument) {
    String upper = argument.text().toUpperCase(Locale.ROOT);
    if (argument.constant() || !scope.isExpression(upper)) {
      return upper.replace('.', '_');
    }
    String words = String.join("_", Splitter.onPattern("\\W+").omitEmptyStrings().split(upper));
    String tight = CharMatcher.whitespace().removeFrom(argument.text());
    return Ascii.truncate(words, 40, "")
        + "_"
        + Hashing.crc32c()
            .hashString(tight, UTF_8)
            .toString()
            .substring(0, 6)
            .toUpperCase(Locale.ROOT);
  }
}
