package io.kylinmr.catalog;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.ServerZone;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TopicJson;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Gives a table of Kafka's its topic, from its own field or from Kylin's document beside it. */
final class StreamTableReader {
  private StreamTableReader() {}

  /**
   * Any other table stays as it is. Empty after an error.
   *
   * @param companions the documents under kafka/ and streaming/ that have the table's name
   */
  static Optional<Table> read(
      Table table, Node root, List<ParsedDocument> companions, Settings settings) {
    Node own = root.get(TopicJson.FIELD);
    if (table.sourceType() != SourceType.KAFKA) {
      companions.forEach(it -> it.root().note("This has no effect: the table is not Kafka's."));
      return Optional.of(table);
    }
    Node kafka = own;
    for (ParsedDocument companion : companions) {
      if (companion.document().kind() == DefinitionKind.STREAMING) {
        companion.root().fields("name", "type").get("type").oneOf("kafka");
      } else if (own.isPresent()) {
        companion.root().note("This has no effect: the table has a field kafka of its own.");
      } else {
        kafka = companion.root();
      }
    }
    if (!kafka.isPresent()) {
      root.get("source_type")
          .error(
              "A table of Kafka's needs a topic. Apply its file under kafka/ too, or give it a field kafka with brokers, topic and timestampField.");
      return Optional.empty();
    }
    Optional<ZoneId> zone =
        root.get("source_properties")
            .fields(Table.TIME_ZONE)
            .get(Table.TIME_ZONE)
            .parse(text -> ServerZone.SETTING.parse(Table.TIME_ZONE, text));
    return TopicJson.read(kafka, root.get("columns").list())
        .filter(topic -> root.isFileValid())
        .map(
            topic ->
                topic.asTable(
                    table.name(), table.columns(), zone.orElse(settings.get(ServerZone.SETTING))));
  }

  /** A snapshot of a topic would have every message, and no version by which to tell a change. */
  static void checkJoins(Model model, Node root) {
    for (Join join : model.joins()) {
      if (join.table().sourceType() == SourceType.KAFKA) {
        root.error(
            "%s is a stream, which can only be a model's fact table. Join it to lookups instead.",
            join.table().name());
      }
    }
  }
}
