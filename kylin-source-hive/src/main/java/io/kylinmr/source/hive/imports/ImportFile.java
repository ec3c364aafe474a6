package io.kylinmr.source.hive.imports;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import java.nio.file.Path;
import java.text.Normalizer;

/**
 * A local file to import, plain or gzipped.
 *
 * @param name what the user calls the file, for messages
 */
public record ImportFile(Path path, String name, ImportOptions options) {
  /** {@code DB.T.csv} names DB.T, and {@code My Sales 2024.csv} names DEFAULT.MY_SALES_2024. */
  public static TableName tableNamedAfter(String fileName) {
    String stem =
        fileName.replaceFirst(".*[/\\\\]", "").replaceFirst("(?i)(\\.(csv|tsv|txt))?(\\.gz)?$", "");
    if (stem.matches("[A-Za-z]\\w*(\\.[A-Za-z]\\w*)?")) {
      return TableName.parse(stem);
    }
    String words =
        Identifiers.of(Normalizer.normalize(stem, Normalizer.Form.NFD).replaceAll("\\p{M}", ""));
    if (!words.matches("\\w+")) {
      throw new InvalidInputException(
          "Cannot name a table after '%s'. Name it with --table DATABASE.TABLE."
              .formatted(fileName));
    }
    return TableName.parse(words);
  }

  InvalidInputException error(long line, String problem) {
    return new InvalidInputException("%s, line %d: %s".formatted(name, line, problem));
  }

  InvalidInputException error(Cell cell, String problem) {
    return new InvalidInputException(describe(cell, problem));
  }

  String describe(Cell cell, String remark) {
    return "%s, line %d, column %s: '%s' %s"
        .formatted(name, cell.line(), cell.column(), cell.excerpt(), remark);
  }
}
