package io.kylinmr.server.doctor;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.filter.DefinitionSql;
import io.kylinmr.server.Kylin;
import io.kylinmr.source.kafka.KafkaTopics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.LoggerFactory;

/** Reads from the topic of each table of Kafka's, with the server's login. */
final class KafkaCheck {
  private static final Advice ADVICE =
      new Advice(
          "Check that the table's brokers are up, and the server's settings for Kafka.",
          "Let the server's user describe and read the topic.");

  private final Settings settings;
  private final Map<String, Table> tables = new ConcurrentSkipListMap<>();

  KafkaCheck(Settings settings) {
    this.settings = settings;
  }

  void findTables(MetadataStore store) throws IOException {
    Catalog catalog =
        new Catalog(
            store,
            new CubeRepository(store),
            segment -> {
              throw new IllegalStateException("Nothing is applied here");
            },
            settings,
            Kylin.SETTINGS.forDefinitions(),
            new DefinitionSql());
    for (String project : catalog.projects()) {
      try {
        catalog.tables(project).stream()
            .filter(table -> table.sourceType() == SourceType.KAFKA)
            .forEach(
                table -> tables.put("Kafka: %s of %s".formatted(table.name(), project), table));
      } catch (InvalidInputException e) {
        LoggerFactory.getLogger(KafkaCheck.class).info("Project {} does not load", project, e);
      }
    }
  }

  /** Waits for the other checks, since that of the metadata finds the tables. */
  void addTo(Checks checks) {
    checks.findings();
    tables.forEach(
        (name, table) ->
            checks.add(name, List.of(), ADVICE, () -> new KafkaTopics(settings).check(table)));
  }
}
