package io.kylinmr.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.spi.engine.EngineSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A small snowflake to test with. Its JSON is written with ' for ". */
final class Shop {
  static final Setting<Integer> REDUCERS = Setting.integer("kylin.reducers", 1, 1, 9).perCube();
  static final Setting<Integer> PORT = Setting.integer("kylin.port", 7070, 1, 9999);

  static final DefinitionFile SALES =
      table(
          "SALES",
          "DAY date, AT timestamp, REGION_ID int, SELLER bigint, CHANNEL string, QTY int,"
              + " PRICE decimal(12,6), RATE decimal(4,2), WEIGHT double");
  static final DefinitionFile REGION = table("REGION", "ID int, NAME string, COUNTRY_ID int");
  static final DefinitionFile COUNTRY = table("COUNTRY", "ID int, NAME string, CODE char(2)");
  static final DefinitionFile MODEL =
      file(
          "model.json",
          """
          {'name': 'star', 'fact_table': 'SHOP.SALES', 'lookups': [
            {'table': 'SHOP.REGION', 'join':
              {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['REGION_ID']}},
            {'table': 'SHOP.COUNTRY', 'join':
              {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['COUNTRY_ID']}}],
           'partition_desc': {'partition_date_column': 'DAY'}}
          """);
  static final DefinitionFile CUBE =
      file(
          "cube.json",
          """
          {'name': 'sales', 'model_name': 'star',
           'dimensions': ['DAY', 'CHANNEL', 'REGION.NAME'], 'measures': ['SUM(PRICE)']}
          """);
  static final List<DefinitionFile> ALL = List.of(SALES, REGION, COUNTRY, MODEL, CUBE);

  private Shop() {}

  static Catalog catalog(MetadataStore store, Settings settings) {
    return catalog(store, settings, SegmentDefinitions.in(id -> null));
  }

  static Catalog catalog(MetadataStore store, Settings settings, SegmentDefinitions stored) {
    List<Setting<?>> known = new ArrayList<>(CuboidSettings.ALL);
    known.addAll(List.of(REDUCERS, PORT, EngineSettings.ENGINE));
    return new Catalog(
        store,
        new CubeRepository(store),
        stored,
        settings,
        known,
        model -> {
          if (model.fact().column(model.filter().split(" ")[0]).isEmpty()) {
            throw new InvalidInputException("The filter starts with no column.");
          }
        });
  }

  static DefinitionFile file(String path, String json) {
    return new DefinitionFile(path, json.replace('\'', '"'));
  }

  static DefinitionFile table(String name, String columns) {
    return file(
        name + ".json",
        Stream.of(columns.split(", "))
            .map(
                column ->
                    "{'name': '%s', 'datatype': '%s'}".formatted((Object[]) column.split(" ")))
            .collect(
                joining(", ", "{'database': 'shop', 'name': '" + name + "', 'columns': [", "]}")));
  }

  /** The file with some top-level fields set. */
  static DefinitionFile with(DefinitionFile file, String fields) throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode root = (ObjectNode) mapper.readTree(file.text());
    root.setAll((ObjectNode) mapper.readTree("{" + fields.replace('\'', '"') + "}"));
    return new DefinitionFile(file.path(), root.toString());
  }

  static DefinitionFile replacing(DefinitionFile file, String text, String replacement) {
    checkArgument(file.text().contains(text), "%s has no %s", file.path(), text);
    return new DefinitionFile(file.path(), file.text().replace(text, replacement));
  }
}
