package io.kylinmr.imports;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a table starts in its file, and which field holds which column.
 *
 * @param first the header if {@code present}, or else the first row of data
 * @param fields for each of the {@code columns}, its position in a row
 */
record CsvHeader(CsvRow first, boolean present, List<String> columns, List<Integer> fields) {

  /** Takes the columns from the file. */
  static CsvHeader naming(SourceFile file, CsvSample sample) {
    List<CsvRow> rows = sample.belowTitles();
    CsvRow first = rows.get(0);
    Boolean stated = file.options().header();
    if (Boolean.FALSE.equals(stated) || (stated == null && mayBeData(first))) {
      throw file.error(
          first.line(),
          "the table has no definition, so this line must name its columns, but it reads as data."
              + " Add a header or apply a definition. If it is the header, %s; if it is a title, %s."
                  .formatted(file.advise(Remedy.HEADER), file.advise(Remedy.SKIP_LINES)));
    }
    if (stated == null && sample.mayBeOneColumn()) {
      throw file.error(
          first.line(),
          "cannot tell whether this is the header, below a title. If so, %s. If the file has a single column, %s with a character that it does not contain."
              .formatted(file.advise(Remedy.HEADER), file.advise(Remedy.DELIMITER)));
    }
    int width =
        rows.stream().mapToInt(row -> Math.min(row.usedWidth(), first.width())).max().orElse(0);
    if (width == 0 || width > FileTable.MAX_COLUMNS) {
      throw file.error(
          first.line(),
          "a table takes 1 to %d columns, not %d.".formatted(FileTable.MAX_COLUMNS, width));
    }
    List<String> titles = first.asNames();
    List<String> names =
        IntStream.range(0, width).mapToObj(i -> Identifiers.ofColumn(titles.get(i), i)).toList();
    return new CsvHeader(first, true, names, positions(file, first, names, names));
  }

  /** Finds the defined {@code columns} by name if the file has a header, and else by position. */
  static CsvHeader matching(SourceFile file, CsvSample sample, List<String> columns) {
    CsvHeader none = new CsvHeader(sample.rows().get(0), false, columns, inOrder(columns));
    Boolean stated = file.options().header();
    if (Boolean.FALSE.equals(stated)) {
      return none;
    }
    List<String> wanted = columns.stream().map(Identifiers::of).toList();
    CsvRow belowTitles = sample.belowTitles().get(0);
    CsvRow first =
        sample.rows().stream()
            .filter(row -> row.line() <= belowTitles.line() && row.asNames().containsAll(wanted))
            .findFirst()
            .orElse(belowTitles);
    List<String> names = first.asNames();
    List<String> missing = wanted.stream().filter(name -> !names.contains(name)).toList();
    if (missing.isEmpty()) {
      return new CsvHeader(first, true, columns, positions(file, first, names, wanted));
    }
    boolean unnamed = missing.size() == columns.size();
    if (stated == null && (unnamed || (2 * missing.size() > columns.size() && mayBeData(first)))) {
      return none;
    }
    boolean onlyRenamed =
        first.usedWidth() == columns.size()
            && IntStream.range(0, columns.size())
                .allMatch(
                    i -> missing.contains(wanted.get(i)) || wanted.get(i).equals(names.get(i)));
    if (stated != null && onlyRenamed) {
      return new CsvHeader(first, true, columns, inOrder(columns));
    }
    throw file.error(
        first.line(),
        "the header lacks %s. Correct it%s, or %s if this line is data."
            .formatted(
                String.join(", ", missing),
                onlyRenamed
                    ? ", %s to take the columns in the table's order"
                        .formatted(file.advise(Remedy.HEADER))
                    : "",
                file.advise(Remedy.NO_HEADER)));
  }

  /** The header's names that no column takes. */
  List<String> unusedNames() {
    List<String> names = first.asNames();
    return IntStream.range(0, present ? names.size() : 0)
        .filter(i -> !fields.contains(i) && !names.get(i).isEmpty())
        .mapToObj(names::get)
        .toList();
  }

  private static List<Integer> positions(
      SourceFile file, CsvRow header, List<String> names, List<String> wanted) {
    for (String name : wanted) {
      if (names.indexOf(name) != names.lastIndexOf(name)) {
        throw file.error(header.line(), "two columns are named " + name + ". Rename one.");
      }
    }
    return wanted.stream().map(names::indexOf).toList();
  }

  private static List<Integer> inOrder(List<String> columns) {
    return IntStream.range(0, columns.size()).boxed().toList();
  }

  private static boolean mayBeData(CsvRow row) {
    return row.hasTypedValue() || row.hasNullMarker();
  }
}
