package io.kylinmr.source.jdbc;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.SourceBrowser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The database's schemas and tables, as definitions.
 *
 * @param zone the one in which a new definition shows instants
 */
record JdbcBrowser(JdbcSource source, String zone) implements SourceBrowser {
  @Override
  public List<String> databases() throws IOException, InterruptedException {
    return source.run(List.of(), transaction -> Relation.schemas(transaction.session())).stream()
        .map(name -> name.toUpperCase(Locale.ROOT))
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public List<TableName> tables(String database) throws IOException, InterruptedException {
    List<Relation> found =
        source.run(List.of(), transaction -> Relation.allIn(transaction.session(), database));
    if (found.isEmpty() && !databases().contains(database.toUpperCase(Locale.ROOT))) {
      throw new NotFoundException(
          "The database has no schema '%s'. There are: %s."
              .formatted(database, String.join(", ", databases())));
    }
    return found.stream()
        .map(table -> new TableName(table.schema(), table.name()))
        .distinct()
        .sorted(Comparator.comparing(TableName::name))
        .toList();
  }

  @Override
  public SourceBrowser.Description describe(TableName name, @Nullable Table earlier)
      throws IOException, InterruptedException {
    return source.run(
        List.of(),
        transaction -> {
          Relation table =
              transaction
                  .find(name)
                  .orElseThrow(() -> new NotFoundException(Relation.missing(name)));
          return describe(
              name,
              table,
              table.fields(transaction.session()),
              Optional.ofNullable(earlier).filter(it -> it.sourceType() == SourceType.JDBC));
        });
  }

  /** It keeps what an earlier definition chose, and the database cannot say: a zone, and scales. */
  private SourceBrowser.Description describe(
      TableName name, Relation table, Map<String, Field> fields, Optional<Table> earlier) {
    List<Column> columns = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Map<String, String> comments =
        new HashMap<>(Map.of("", table.kind().equals(table.comment()) ? "" : table.comment()));
    fields.forEach(
        (column, field) -> {
          DataType type = field.type();
          if (type == null
              || !TableJson.isColumnName(column)
              || !column.equals(CharMatcher.whitespace().trimFrom(column))) {
            notes.add(
                "Column %s of %s is left out, as %s. A view can give it in another form."
                    .formatted(
                        column,
                        name,
                        type == null
                            ? "it is " + field.spelling()
                            : "a name here has no dot or backtick, and no space around it"));
            return;
          }
          if (type.equals(Field.ANY_NUMBER) && !field.spelling().endsWith("(38,9)")) {
            Optional<DataType> chosen =
                earlier.flatMap(it -> it.column(column)).map(Column::type).filter(field::fits);
            if (chosen.isEmpty()) {
              notes.add(
                  "Column %s of %s is %s, and is loaded as %s. If its values need other digits, change that in the table's definition."
                      .formatted(column, name, field.spelling(), type));
            }
            type = chosen.orElse(type);
          }
          columns.add(new Column(column, type));
          comments.put(column, field.comment());
        });
    if (columns.isEmpty()) {
      throw new InvalidInputException(
          "%s has no column that this user may read and a cube can use. Grant SELECT on it, or make a view."
              .formatted(name));
    }
    comments.values().removeIf(String::isEmpty);
    Map<String, String> properties =
        earlier
            .map(Table::sourceProperties)
            .orElse(
                fields.values().stream().anyMatch(Field::instant) || !zone.equals("UTC")
                    ? Map.of(Table.TIME_ZONE, zone)
                    : Map.of());
    return new SourceBrowser.Description(
        new Table(name, columns, table.kind().equals("VIEW"), SourceType.JDBC, properties),
        comments,
        notes);
  }
}
