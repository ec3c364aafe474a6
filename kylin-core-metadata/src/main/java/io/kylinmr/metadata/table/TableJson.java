package io.kylinmr.metadata.table;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A table in Kylin's JSON. */
public final class TableJson {
  private static final String VIEW = "VIRTUAL_VIEW";
  private static final Pattern COMPLEX_TYPE =
      Pattern.compile("(?is)(array|map|struct|uniontype)\\b.*");
  private static final Pattern COLUMN_NAME = Pattern.compile("[^.`\\p{Cntrl}]{1,767}");

  private TableJson() {}

  /** Takes a name with its database in front, too. */
  public static Optional<TableName> nameOf(Node root) {
    Optional<String> database = root.get("database").name();
    return root.get("name")
        .parse(name -> TableName.parse(database.map(text -> text + ".").orElse("") + name));
  }

  /** Empty if the file has errors. */
  public static Optional<Table> read(Node root) {
    root.fields(
        "name",
        "database",
        "columns",
        "table_type",
        "source_type",
        "source_properties",
        TopicJson.FIELD,
        "data_gen",
        "project",
        "description",
        "cardinality",
        "exd");
    root.get("name").required();
    Optional<TableName> name = nameOf(root);
    boolean view = root.get("table_type").text().filter(VIEW::equalsIgnoreCase).isPresent();
    SourceType source = sourceOf(root);
    Map<String, String> properties = properties(root.get("source_properties"), source);
    List<Column> columns = columns(root.get("columns").nonEmptyList());
    return name.filter(unused -> root.isFileValid())
        .map(found -> new Table(found, columns, view, source, properties));
  }

  private static SourceType sourceOf(Node root) {
    Node topic = root.get(TopicJson.FIELD);
    SourceType usual = topic.isPresent() ? SourceType.KAFKA : SourceType.HIVE;
    SourceType source = root.get("source_type").parse(SourceType::parse).orElse(usual);
    if (topic.isPresent() && source != SourceType.KAFKA) {
      topic.error("The source_type is not Kafka's. Leave one of the two out.");
    }
    if (root.isStrict() && root.get("topic").isPresent()) {
      root.get("topic").error("Put this, the brokers and the timestampField in a field kafka.");
    }
    return source;
  }

  private static Map<String, String> properties(Node node, SourceType source) {
    Map<String, String> properties = new TreeMap<>();
    if (source != SourceType.HIVE) {
      node.fieldNames()
          .forEach(key -> node.get(key).exactText().ifPresent(value -> properties.put(key, value)));
    } else if (node.isPresent()) {
      node.note("This has no effect on a table of Hive. Give the table's source_type too.");
    }
    return properties;
  }

  private static List<Column> columns(List<Node> nodes) {
    Map<Long, Column> byId = new TreeMap<>();
    Set<String> names = new HashSet<>();
    long position = 0;
    for (Node node : nodes) {
      node.fields("id", "name", "datatype", "comment", "data_gen", "index", "cc_expr", "nullable");
      position++;
      long id = node.get("id").number(0, Integer.MAX_VALUE).orElse(position);
      Optional<String> name = node.get("name").required().parse(TableJson::columnName);
      if (name.isPresent() && !names.add(name.get())) {
        node.get("name").error("The column %s is listed twice.", name.get());
      }
      Optional<DataType> type = type(node.get("datatype").required());
      if (name.isPresent()
          && type.isPresent()
          && byId.put(id, new Column(name.get(), type.get())) != null) {
        node.get("id").error("Two columns have the id %d. Number them all, or none.", id);
      }
    }
    return List.copyOf(byId.values());
  }

  public static boolean isColumnName(String text) {
    return COLUMN_NAME.matcher(text).matches();
  }

  private static String columnName(String text) {
    if (!isColumnName(text)) {
      throw new InvalidInputException(
          "'%s' is not a column name. Use up to 767 characters, without . or `.".formatted(text));
    }
    return text.toUpperCase(Locale.ROOT);
  }

  private static Optional<DataType> type(Node node) {
    if (node.text().filter(COMPLEX_TYPE.asMatchPredicate()).isPresent()) {
      node.note("Cubes cannot use a column of this type, so it is left out.");
      return Optional.empty();
    }
    return node.parse(DataType::parse);
  }

  public static String write(Table table) {
    return write(table, Map.of());
  }

  /** {@code comments} are by the columns' names, and the table's own is under the empty name. */
  public static String write(Table table, Map<String, String> comments) {
    ObjectNode root =
        JsonNodeFactory.instance
            .objectNode()
            .put("database", table.name().database())
            .put("name", table.name().name());
    if (table.view()) {
      root.put("table_type", VIEW);
    }
    if (!table.isInHive()) {
      root.put("source_type", table.sourceType().number());
    }
    table
        .sourceProperties()
        .forEach((key, value) -> root.withObjectProperty("source_properties").put(key, value));
    Optional.ofNullable(comments.get("")).ifPresent(text -> root.put("description", text));
    ArrayNode columns = root.putArray("columns");
    for (Column column : table.columns()) {
      String id = String.valueOf(columns.size() + 1);
      ObjectNode node =
          columns
              .addObject()
              .put("id", id)
              .put("name", column.name())
              .put("datatype", column.type().toString());
      Optional.ofNullable(comments.get(column.name())).ifPresent(text -> node.put("comment", text));
    }
    return root.toPrettyString() + "\n";
  }
}
