package io.kylinmr.service.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.table.TopicJson;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.ForbiddenException;
import io.kylinmr.spi.source.Topics;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives tables of Kafka's the columns that their messages have. It saves nothing. */
public record TopicTables(Catalog catalog, Topics topics) {
  private static final String COLUMNS = "columns";
  private static final String PROPERTIES = "parserProperties";

  /** Files that are ready to apply, and what to know of their columns. */
  public record Completed(List<DefinitionFile> files, List<String> notes) {}

  /** The definition of a table, as one would write it by hand. */
  public static DefinitionFile definition(
      TableName table, String brokers, String topic, String timeField, String timePattern) {
    if (timePattern.contains(";")) {
      throw new InvalidInputException("A time pattern cannot have a ; in it.").at("timePattern");
    }
    ObjectNode root =
        JsonNodeFactory.instance
            .objectNode()
            .put("database", table.database())
            .put("name", table.name());
    ObjectNode kafka =
        root.putObject(TopicJson.FIELD)
            .put("brokers", brokers)
            .put("topic", topic)
            .put("timestampField", timeField);
    if (!timePattern.isBlank()) {
      kafka.put(PROPERTIES, "tsPattern=" + timePattern);
    }
    return new DefinitionFile("table " + table, root.toPrettyString());
  }

  /**
   * Fills in the columns of each table that names a topic and lists none. A saved table keeps its
   * own, so that applying a file twice changes nothing. Other files stay as they are.
   *
   * @param project null where the files say
   */
  public Completed complete(List<DefinitionFile> files, @Nullable String project, Caller caller)
      throws IOException, InterruptedException {
    return complete(files, project == null ? catalog.projects() : List.of(project), caller);
  }

  /** The same for one file, whatever is saved. */
  public Completed infer(DefinitionFile file, Caller caller)
      throws IOException, InterruptedException {
    return complete(List.of(file), List.of(), caller);
  }

  private Completed complete(List<DefinitionFile> files, List<String> projects, Caller caller)
      throws IOException, InterruptedException {
    List<DefinitionFile> completed = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (DefinitionFile file : files) {
      Table bare = withoutColumns(file).orElse(null);
      if (bare == null) {
        completed.add(file);
        continue;
      }
      ObjectNode root = JsonText.tree(file.text());
      if (!addSavedColumns(bare, projects, root)) {
        if (!caller.isServerAdmin()) {
          throw new ForbiddenException(
              "Nothing was saved: only a server admin may name the brokers of the table %s. Leave its file out."
                  .formatted(bare.name()));
        }
        Topics.Inferred inferred = topics.infer(bare);
        addColumns(root, columnsOf(inferred), inferred.timeUnit());
        inferred.notes().forEach(note -> notes.add(file.path() + ": " + note));
      }
      completed.add(new DefinitionFile(file.path(), root.toPrettyString() + "\n"));
    }
    return new Completed(completed, notes);
  }

  /** Empty unless the file is a table that names a topic and lists no columns. */
  private static Optional<Table> withoutColumns(DefinitionFile file) {
    if (!file.text().contains('"' + TopicJson.FIELD + '"')) {
      return Optional.empty();
    }
    Findings findings = new Findings(file.path(), true);
    Node root = JsonText.parse(file.text(), findings).orElse(null);
    if (root == null || !root.get(TopicJson.FIELD).isPresent() || root.get(COLUMNS).isPresent()) {
      return Optional.empty();
    }
    // A misspelt list of columns must not be replaced by inferred ones.
    root.fields(COLUMNS, "name", "database", TopicJson.FIELD).get("name").required();
    Optional<TableName> name = TableJson.nameOf(root);
    Optional<Topic> topic = TopicJson.read(root.get(TopicJson.FIELD), List.of());
    if (name.isEmpty() || topic.isEmpty()) {
      throw new InvalidInputException(String.join("\n", findings.errors()));
    }
    return Optional.of(topic.get().asTable(name.get(), List.of(), ZoneOffset.UTC));
  }

  private boolean addSavedColumns(Table bare, List<String> projects, ObjectNode root)
      throws IOException {
    for (String project : projects) {
      Optional<Topic> saved =
          catalog
              .table(project, bare.name())
              .filter(table -> table.sourceType() == SourceType.KAFKA)
              .map(Topic::of)
              .filter(topic -> topic.name().equals(Topic.of(bare).name()));
      if (saved.isPresent()) {
        String text = catalog.text(project, DefinitionKind.TABLE, bare.name().toString());
        MessageFormat format = saved.get().format();
        boolean sameTime = format.timeField().equals(Topic.of(bare).format().timeField());
        addColumns(
            root,
            JsonText.tree(text).path(COLUMNS),
            sameTime ? format.timeUnit() : TimeUnit.MILLISECONDS);
        return true;
      }
    }
    return false;
  }

  private static JsonNode columnsOf(Topics.Inferred inferred) {
    ArrayNode columns = JsonNodeFactory.instance.arrayNode();
    for (Column column : inferred.columns()) {
      ObjectNode node =
          columns.addObject().put("name", column.name()).put("datatype", column.type().toString());
      Optional.ofNullable(inferred.paths().get(column.name()))
          .ifPresent(path -> node.put("comment", path));
    }
    return columns;
  }

  private static void addColumns(ObjectNode root, JsonNode columns, TimeUnit unit) {
    root.set(COLUMNS, columns);
    ObjectNode kafka = root.withObjectProperty(TopicJson.FIELD);
    String given = kafka.path(PROPERTIES).asText("");
    if (unit != TimeUnit.MILLISECONDS && !given.toLowerCase(Locale.ROOT).contains("tsunit")) {
      String added = "tsUnit=" + unit.name().toLowerCase(Locale.ROOT);
      kafka.put(PROPERTIES, given.isBlank() ? added : given + ";" + added);
    }
  }
}
