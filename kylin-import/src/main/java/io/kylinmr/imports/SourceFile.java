package io.kylinmr.imports;

import io.kylinmr.hive.HiveTypes;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.imports.ImportFile;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * An {@link ImportFile} with its options parsed. It words the messages about that file.
 *
 * @param name what the user calls the file, for messages
 */
record SourceFile(Path path, String name, FileOptions options, BooleanSupplier abandoned) {
  private static final Pattern SUFFIXES =
      Pattern.compile(
          "(?i)((\\.(snappy|zstd?|gz|lz4))?\\.(parquet|pq)|\\.(csv|tsv|psv|tab|txt|dat))?(\\.(gz|gzip))?$");

  static SourceFile of(ImportFile file) {
    return new SourceFile(
        file.path(), file.name(), FileOptions.parse(file.options()), file.abandoned());
  }

  void stopIfAbandoned() {
    if (abandoned.getAsBoolean()) {
      throw new ConflictException(
          "The import of %s was stopped, since its client has gone. Import it again."
              .formatted(name));
    }
  }

  /** {@code DB.T.csv} names DB.T, and {@code My Sales 2024.csv} names DEFAULT.MY_SALES_2024. */
  TableName tableName() {
    String stem = SUFFIXES.matcher(name.replaceFirst(".*[/\\\\]", "")).replaceFirst("");
    if (stem.matches("[A-Za-z]\\w*(\\.[A-Za-z]\\w*)?")) {
      return TableName.parse(stem);
    }
    String words =
        Identifiers.of(Normalizer.normalize(stem, Normalizer.Form.NFD).replaceAll("\\p{M}", ""));
    if (!words.matches("\\w+")) {
      throw new InvalidInputException(
          "Cannot name a table after '%s', since tables' names have only A to Z, digits and _. Instead, %s."
              .formatted(name, advise(Remedy.TABLE)));
    }
    return TableName.parse(words);
  }

  /** Refuses a stated type of a column that is not there, or that is {@code defined} otherwise. */
  void checkTypes(List<String> columns, List<Column> defined) {
    for (String stated : options.types().keySet()) {
      if (columns.stream().map(Identifiers::of).noneMatch(stated::equals)) {
        throw new InvalidInputException(
            "%s: a type is given for %s, but the columns are %s."
                .formatted(name, stated, String.join(", ", columns)));
      }
    }
    for (Column column : defined) {
      DataType stated = options.types().getOrDefault(Identifiers.of(column.name()), column.type());
      if (!HiveTypes.toHive(stated).equals(HiveTypes.toHive(column.type()))) {
        throw new InvalidInputException(
            "%s: %s cannot be %s, since the table has it as %s. Change the table's definition, and replace its rows."
                .formatted(name, column.name(), stated, column.type()));
      }
    }
  }

  /** How to give a column a type. */
  String adviseType(String column, String type) {
    return "%s %s=%s".formatted(advise(Remedy.TYPE), column, type);
  }

  String advise(Remedy remedy) {
    return remedy.in(options.wording());
  }

  InvalidInputException error(String problem) {
    return new InvalidInputException(name + " " + problem);
  }

  InvalidInputException error(long line, String problem) {
    return new InvalidInputException("%s, line %d: %s".formatted(name, line, problem));
  }

  InvalidInputException error(Cell cell, String problem) {
    return new InvalidInputException(describe(cell, problem));
  }

  String describe(Cell cell, String remark) {
    return "%s, line %d, %s".formatted(name, cell.line(), cell.with(remark));
  }
}
