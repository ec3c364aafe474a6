package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.file;
import static io.kylinmr.catalog.Shop.replacing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The definitions of tables of Kafka's. Nothing here has a client, so no broker is contacted. */
class StreamTablesTest {
  private static final DefinitionFile TABLE =
      file(
          "table/T.json",
          """
          {'name': 'web.clicks', 'source_type': 1, 'columns': [
            {'name': 'minute_start', 'datatype': 'timestamp'},
            {'name': 'who', 'datatype': 'int', 'comment': 'user|id'},
            {'name': 'unused', 'datatype': 'int', 'comment': 'a|b'}]}
          """);
  private static final DefinitionFile KAFKA =
      file(
          "k.json",
          """
          {'name': 'WEB.CLICKS', 'topic': 'clicks', 'timestampField': 'ts', 'parserProperties': '',
           'clusters': [{'brokers': [{'id': 0, 'host': '127.0.0.1', 'port': '1'}]}]}
          """);
  private static final DefinitionFile MARK =
      file("s.json", "{'name': 'WEB.CLICKS', 'type': 'kafka'}");
  private static final DefinitionFile MODEL =
      file("m.json", "{'name': 'm', 'fact_table': 'WEB.CLICKS'}");
  private static final DefinitionFile CUBE =
      file(
          "c.json",
          "{'name': 'c', 'model_name': 'm', 'dimensions': ['MINUTE_START', 'WHO'], 'measures': []}");
  private static final List<DefinitionFile> ALL = List.of(TABLE, KAFKA, MARK, MODEL, CUBE);

  private @TempDir Path folder;
  private Catalog catalog;

  @BeforeEach
  void open() throws IOException {
    catalog = inZone("UTC");
  }

  private Catalog inZone(String zone) throws IOException {
    return Shop.catalog(
        new FileMetadataStore(folder), Settings.of(Map.of("kylin.web.timezone", zone)));
  }

  private Topic topic(String project, String table) throws IOException {
    return Topic.of(catalog.table(project, TableName.parse(table)).orElseThrow());
  }

  @Test
  void kylinsOwnFilesLoadAndAreExportedUnchanged() throws IOException {
    Path sample =
        Path.of(System.getProperty("kylin.test.root"))
            .resolveSibling("shared/kylin-files/streaming");
    assumeTrue(Files.isDirectory(sample));
    List<DefinitionFile> files = new ArrayList<>();
    try (Stream<Path> all = Files.walk(sample)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        files.add(new DefinitionFile(sample.relativize(file).toString(), Files.readString(file)));
      }
    }

    assertThat(catalog.apply(files, null, false).notes()).noneMatch(it -> it.contains("unknown"));
    Topic topic = topic("learn_kylin", "KYLIN_STREAMING_TABLE");
    assertThat(topic.name()).isEqualTo("kylin_streaming_topic");
    assertThat(topic.format().timeField()).isEqualTo("ORDER_TIME");
    assertThat(catalog.export("learn_kylin")).containsAll(files);
  }

  @Test
  void theDocumentsGoWhereverTheirTableGoes() throws IOException {
    DefinitionFile one = new DefinitionFile("table/T--one.json", TABLE.text());
    DefinitionFile two = new DefinitionFile("table/T--two.json", TABLE.text());
    catalog.apply(List.of(KAFKA, MARK, one, two), null, false);
    catalog.apply(List.of(replacing(KAFKA, "127.0.0.1", "127.0.0.2")), "two", false);

    assertThat(topic("one", "WEB.CLICKS").brokers()).containsExactly("127.0.0.1:1");
    assertThat(topic("two", "WEB.CLICKS").brokers()).containsExactly("127.0.0.2:1");
    catalog.remove("one", DefinitionKind.TABLE, List.of("WEB.CLICKS"));
    assertThat(catalog.export("one"))
        .extracting(DefinitionFile::path)
        .containsOnly("project/one.json");
  }

  @Test
  void retentionNeedsATimeThatTheMessagesHave() throws IOException {
    DefinitionFile dated =
        file(
            "m.json",
            "{'name': 'm', 'fact_table': 'WEB.CLICKS', 'partition_desc': {'partition_date_column': 'MINUTE_START'}}");
    DefinitionFile cube =
        file(
            "c.json",
            "{'name': 'c', 'model_name': 'm', 'dimensions': ['MINUTE_START'], 'measures': [], 'retention_range': 86400000}");

    assertThatThrownBy(() -> catalog.apply(List.of(TABLE, KAFKA, MODEL, cube), "web", false))
        .hasMessageContaining("Nothing would ever expire");
    catalog.apply(List.of(TABLE, KAFKA, dated, cube), "web", false);
    assertThatThrownBy(() -> catalog.apply(List.of(MODEL), "web", false))
        .hasMessageContaining("Nothing would ever expire");
  }

  @Test
  void aDecimalOfKylinsMayBecomeADoubleUnderItsCube() throws IOException {
    DefinitionFile cube =
        file(
            "c.json",
            """
            {'name': 'c', 'model_name': 'm', 'dimensions': ['MINUTE_START'], 'measures': [{'name': 'S', 'function':
              {'expression': 'SUM', 'parameter': {'type': 'column', 'value': 'WHO'}, 'returntype': 'decimal(19,4)'}}]}
            """);
    catalog.apply(
        List.of(replacing(TABLE, "\"int\"", "\"decimal\""), KAFKA, MODEL, cube), "web", false);

    catalog.apply(List.of(replacing(TABLE, "\"int\"", "\"double\"")), "web", false);

    assertThat(catalog.cube("c").definition().sourceColumns())
        .anyMatch(column -> column.type().equals(DataType.DOUBLE));
  }

  @Test
  void readersAreShownNoBroker() throws IOException {
    catalog.apply(ALL, "web", false);

    assertThat(catalog.export("web", Audience.READERS))
        .anyMatch(file -> file.path().startsWith("table/"))
        .noneMatch(file -> file.text().contains("127.0.0.1"));
  }

  private static List<DefinitionFile> with(String text, String replacement) {
    String from = text.replace('\'', '"');
    assertThat(ALL).anyMatch(file -> file.text().contains(from));
    return ALL.stream()
        .map(
            it ->
                new DefinitionFile(
                    it.path(), it.text().replace(from, replacement.replace('\'', '"'))))
        .toList();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          'topic': 'clicks' ~ 'topic': 'a b' ~ not a topic's name
          'port': '1' ~ 'port': 70000 ~ from 1 to 65535
          '127.0.0.1' ~ 'ann:pass@host' ~ HOST:PORT
          'parserProperties': '' ~ 'parserName': 'java.lang.Thread' ~ no class is loaded
          'parserProperties': '' ~ 'parserProperties': 'tsParser=my.Parser' ~ no class is loaded
          'parserProperties': '' ~ 'parserProperties': 'tsPattern=bb' ~ not a time pattern
          'parserProperties': '' ~ 'parserProperties': 'tsPatern=yyyy' ~ Did you mean 'tsPattern'
          'parserProperties': '' ~ 'parserProperties': 'tsUnit=days' ~ must be one of
          'parserProperties': '' ~ 'sasl.jaas.config': 'x' ~ no part of a definition
          'measures': [] ~ 'measures': [], 'override_kylin_properties': {'kylin.source.kafka.config-override.ssl.key.password': 'x'} ~ no part of a definition
          'name': 'WEB.CLICKS', 'topic' ~ 'name': 'WEB.CLACKS', 'topic' ~ needs a topic
          'name': 'WEB.CLICKS', 'type' ~ 'name': 'WEB.CLACKS', 'type' ~ has no table WEB.CLACKS
          'timestamp'} ~ 'bigint'} ~ Make it a timestamp
          'source_type': 1 ~ 'topic': 'clicks' ~ in a field kafka
          'fact_table': 'WEB.CLICKS' ~ 'fact_table': 'WEB.CLICKS', 'lookups': [{'table': 'WEB.CLICKS', 'alias': 'B', 'join': {'type': 'left', 'primary_key': ['B.WHO'], 'foreign_key': ['CLICKS.WHO']}}] ~ only be a model's fact table
          """)
  void aFaultIsRefused(String text, String replacement, String message) {
    assertThatThrownBy(() -> catalog.apply(with(text, replacement), "web", false))
        .hasMessageContaining(message);
  }

  @ParameterizedTest(name = "{1} changes {2}")
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          127.0.0.1 ~ 127.0.0.2 ~ ``
          a|b ~ a|c ~ ``
          user|id ~ user|age ~ the field of CLICKS.WHO
          'ts' ~ 'time' ~ the field of CLICKS.MINUTE_START
          'parserProperties': '' ~ 'parserProperties': 'tsUnit=seconds' ~ the field of CLICKS.MINUTE_START
          'topic': 'clicks' ~ 'topic': 'views' ~ topic
          """)
  void onlyWhatDecidesTheRowsOutdatesSegments(String text, String replacement, String change)
      throws IOException {
    catalog.apply(ALL, "web", false);
    CubeDefinition before = catalog.cube("c").definition();
    catalog.apply(with(text, replacement), "web", false);

    assertThat(String.join("", ContentChanges.ofRows(before, catalog.cube("c").definition())))
        .matches(change.isEmpty() ? "" : change + ": .*");
  }

  @Test
  void theServersZoneIsAPartOfTheRows() throws IOException {
    catalog.apply(ALL, "web", false);
    CubeDefinition before = catalog.cube("c").definition();

    assertThat(ContentChanges.ofRows(before, inZone("Etc/GMT").cube("c").definition())).isEmpty();
    assertThat(ContentChanges.ofRows(before, inZone("Asia/Tokyo").cube("c").definition()))
        .containsExactly("time zone of CLICKS: from UTC to Asia/Tokyo");
  }
}
