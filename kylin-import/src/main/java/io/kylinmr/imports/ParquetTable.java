package io.kylinmr.imports;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A Parquet file as typed rows. */
final class ParquetTable implements FileTable {
  private final SourceFile file;
  private final List<Column> columns = new ArrayList<>();
  private final List<ParquetField> fields = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** {@code defined} are the table's columns, or empty to take the file's. */
  ParquetTable(SourceFile file, List<Column> defined) throws IOException {
    this.file = file;
    ListMultimap<String, Type> stored = LinkedListMultimap.create();
    FileMetaData footer = ParquetRows.footerOf(file);
    for (Type field : footer.getSchema().getFields()) {
      stored.put(Identifiers.ofColumn(field.getName(), stored.size()), field);
    }
    if (defined.isEmpty()) {
      takeAll(stored);
    } else {
      take(stored, defined);
    }
    ParquetCalendar calendar = new ParquetCalendar(footer.getKeyValueMetaData());
    fields.replaceAll(calendar::correct);
    file.checkTypes(columns.stream().map(Column::name).toList(), defined);
    note(
        "the times in ",
        IntStream.range(0, fields.size())
            .filter(i -> calendar.givesUtc(fields.get(i)))
            .mapToObj(i -> columns.get(i).name())
            .toList(),
        " are those in UTC.");
  }

  private void takeAll(ListMultimap<String, Type> stored) {
    List<String> unusable = new ArrayList<>();
    for (String name : stored.keySet()) {
      Optional<ParquetField> field = ParquetField.of(only(stored, name));
      if (field.isPresent()) {
        fields.add(field.get());
        columns.add(
            new Column(name, file.options().types().getOrDefault(name, field.get().type())));
      } else {
        unusable.add(name);
      }
    }
    if (columns.isEmpty() || columns.size() > MAX_COLUMNS) {
      throw file.error(
          "has %d columns that a cube can use, but a table takes 1 to %d."
              .formatted(columns.size(), MAX_COLUMNS));
    }
    note(
        "left out ",
        unusable,
        ", since a cube cannot use a list, map, struct, interval or geometry.");
  }

  private void take(ListMultimap<String, Type> stored, List<Column> defined) {
    List<String> wanted = defined.stream().map(column -> Identifiers.of(column.name())).toList();
    List<String> missing = wanted.stream().filter(name -> !stored.containsKey(name)).toList();
    if (!missing.isEmpty()) {
      throw file.error(
          "lacks the table's %s. Columns are matched by name, so correct the file or the definition."
              .formatted(String.join(", ", missing)));
    }
    columns.addAll(defined);
    for (String name : wanted) {
      fields.add(
          ParquetField.of(only(stored, name))
              .orElseThrow(
                  () ->
                      file.error(
                          "has a list, map, struct, interval or geometry as %s. Flatten it, or take it out of the definition."
                              .formatted(name))));
    }
    note(
        "left out ",
        stored.keySet().stream().filter(name -> !wanted.contains(name)).toList(),
        ", which the table does not have.");
  }

  private Type only(ListMultimap<String, Type> stored, String name) {
    if (stored.get(name).size() > 1) {
      throw file.error("has two columns that are named " + name + ". Rename one.");
    }
    return stored.get(name).get(0);
  }

  private void note(String before, List<String> names, String after) {
    if (!names.isEmpty()) {
      notes.add(file.name() + ": " + before + String.join(", ", names) + after);
    }
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public List<String> notes() {
    return notes;
  }

  @Override
  public long copyTo(Sink sink) throws IOException {
    List<ParquetConverter> converters =
        columns.stream().map(column -> new ParquetConverter(file, column)).toList();
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
    long row = 0;
    try (ParquetRows rows = new ParquetRows(file, fields)) {
      while (rows.next(values)) {
        row++;
        for (int i = 0; i < values.size(); i++) {
          Object value = values.get(i);
          values.set(i, value == null ? null : converters.get(i).convert(value, row));
        }
        sink.add(values);
      }
    }
    converters.forEach(converter -> converter.note().ifPresent(notes::add));
    return row;
  }
}
