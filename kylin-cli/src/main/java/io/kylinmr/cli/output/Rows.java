package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** Data in columns, for a terminal or a spreadsheet. */
public final class Rows {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern FORMULA = Pattern.compile("\\s*[-=+@]|[\\t\\r]");
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\\t\\r\\n]|^$|^ | $");

  /** A number that a table shows with its unit, and CSV bare. */
  public record Quantity(long value, String shown) {
    public static Quantity count(long count) {
      return new Quantity(count, Units.count(count));
    }

    public static Quantity bytes(long bytes) {
      return new Quantity(bytes, Units.size(bytes));
    }

    public static Quantity millis(long millis) {
      return new Quantity(millis, Units.duration(millis));
    }
  }

  private final List<String> header;
  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  public Rows(String... header) {
    this.header = List.of(header);
  }

  public static Rows ofTexts(List<String> header, List<List<@Nullable String>> texts) {
    Rows rows = new Rows(header.toArray(String[]::new));
    texts.forEach(row -> rows.add(row.toArray()));
    return rows;
  }

  public void add(@Nullable Object... cells) {
    rows.add(Arrays.asList(cells));
  }

  void printCsv(PrintWriter out) {
    out.println(header.stream().map(Rows::csv).collect(joining(",")));
    rows.forEach(row -> out.println(row.stream().map(Rows::csv).collect(joining(","))));
  }

  void printTable(PrintWriter out) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(header.stream().map(Rows::shown).toList());
    rows.forEach(row -> lines.add(row.stream().map(Rows::shown).toList()));
    int[] widths = new int[header.size()];
    boolean[] numeric = new boolean[header.size()];
    for (int i = 0; i < widths.length; i++) {
      int column = i;
      widths[i] = lines.stream().mapToInt(line -> width(line.get(column))).max().orElse(0);
      numeric[i] =
          rows.stream().allMatch(row -> row.get(column) == null || isNumber(row.get(column)));
    }
    for (List<String> line : lines) {
      StringJoiner text = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - width(line.get(i)));
        text.add(numeric[i] ? padding + line.get(i) : line.get(i) + padding);
      }
      out.println(text.toString().stripTrailing());
    }
  }

  private static boolean isNumber(@Nullable Object cell) {
    return cell instanceof Quantity || NUMBER.matcher(String.valueOf(cell)).matches();
  }

  private static String shown(@Nullable Object cell) {
    if (cell == null) {
      return "NULL";
    }
    return cell instanceof Quantity quantity
        ? quantity.shown()
        : Terminal.harmless(cell.toString()).replace("\n", "\\n");
  }

  /** NULL is an empty field, and empty text a pair of quotes. */
  private static String csv(@Nullable Object cell) {
    if (cell == null) {
      return "";
    }
    String text =
        cell instanceof Quantity quantity ? Long.toString(quantity.value()) : cell.toString();
    if (FORMULA.matcher(text).lookingAt() && !isNumber(cell)) {
      text = "'" + text;
    }
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  private static int width(String text) {
    return text.codePoints().map(WCWidth::wcwidth).sum();
  }
}
