package io.kylinmr.catalog.reader;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnScope;
import io.kylinmr.metadata.model.ExpressionCompiler;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Reads a project's cube_desc files.
 *
 * @param settings the server's, under the project's overrides
 */
public record CubeReader(
    String project, Settings settings, OverridesReader overrides, ExpressionCompiler compiler) {
  private static final List<String> FIELDS =
      List.of(
          "name",
          "model_name",
          "model",
          "description",
          "is_draft",
          "dimensions",
          "measures",
          "keep_rows",
          "sort_rows_by",
          "rowkey",
          "hbase_mapping",
          "aggregation_groups",
          "cuboids",
          "cuboid_black_list",
          "parent_forward",
          "mandatory_dimension_set_list",
          "dictionaries",
          "snapshot_table_desc_list",
          "null_string",
          "partition_date_start",
          "partition_date_end",
          "partition_offset_start",
          "auto_merge_time_ranges",
          "volatile_range",
          "retention_range",
          "notify_list",
          "status_need_notify",
          "engine_type",
          "storage_type",
          "override_kylin_properties",
          "signature");

  /** The node that names the cube's model. */
  public static Node modelNode(Node root) {
    return root.get(root.get("model").isPresent() ? "model" : "model_name");
  }

  /**
   * Whether the cube keeps every column that its project publishes. What {@link #read} gives lacks
   * those, since they depend on all the project's cubes.
   */
  public static boolean keepsAllColumns(Node root) {
    return KeptRowsReader.keepsAll(root);
  }

  /**
   * Empty if the file has errors.
   *
   * @param model empty if it is missing or has errors; the file is then checked as far as can be
   */
  public Optional<DeclaredCube> read(Node root, Optional<Model> model) {
    return read(root, model, false).map(CubeDraft::cube);
  }

  /** The same, but too many cuboids are no error. */
  public Optional<CubeDraft> draft(Node root, Optional<Model> model) {
    return read(root, model, true);
  }

  private Optional<CubeDraft> read(Node root, Optional<Model> model, boolean draft) {
    root.fields(FIELDS.toArray(String[]::new));
    Optional<String> name = root.get("name").required().name();
    modelNode(root).required();
    if (root.get("model").isPresent() && root.get("model_name").isPresent()) {
      root.get("model").error("Give model or model_name, not both.");
    }
    if (root.get("is_draft").flag()) {
      root.get("is_draft").error("A draft cannot be applied. Finish it, and remove this field.");
    }
    Settings own =
        EngineReader.read(root, settings, overrides.read(root.get("override_kylin_properties")));
    ColumnScope scope = model.map(ColumnScope::of).orElse(ColumnScope.unknown());
    Dimensions dimensions = Dimensions.read(root.get("dimensions"), model, scope);
    RowKey rowKey = RowKey.read(root.get("rowkey"), dimensions);
    Optional<AggregationGroupsReader.Cuboids> read =
        new AggregationGroupsReader(dimensions, rowKey, own, draft).read(root);
    MeasureList measures =
        MeasureList.read(root.get("measures"), new MeasureReader(scope, dimensions, compiler));
    List<MeasureGroup> groups = ColumnFamilyReader.read(root.get("hbase_mapping"), measures);
    List<String> nullStrings = root.get("null_string").exactTexts();
    long firstStart = root.get("partition_date_start").instant().orElse(0L);
    Map<Integer, Long> firstOffsets = offsets(root.get("partition_offset_start"));
    Upkeep upkeep = UpkeepReader.read(root, own);
    model.ifPresent(its -> UpkeepReader.checkRetention(root, upkeep, its));
    KeptRowsReader rows = new KeptRowsReader(root, scope);
    IgnoredFields.check(root, scope, dimensions, rowKey);
    if (model.isEmpty() || !root.isFileValid()) {
      return Optional.empty();
    }
    AggregationGroupsReader.Cuboids cuboids = read.orElseThrow();
    CubeDefinition definition =
        new CubeDefinition(
            name.orElseThrow(),
            model.get(),
            rowKey.columns(),
            rowKey.shardBy(),
            dimensions.derived(),
            measures.measures(),
            groups,
            cuboids
                .tree()
                .orElseGet(() -> new CuboidTree(rowKey.columns().size(), new TreeMap<>())),
            nullStrings);
    definition = rows.addTo(definition);
    if (!root.isFileValid()) {
      return Optional.empty();
    }
    return Optional.of(
        new CubeDraft(
            new DeclaredCube(
                project, definition, cuboids.addedParents(), firstStart, firstOffsets, upkeep, own),
            cuboids.rules(),
            cuboids.tree().isEmpty()));
  }

  private static Map<Integer, Long> offsets(Node map) {
    Map<Integer, Long> offsets = new TreeMap<>();
    for (String partition : map.fieldNames()) {
      Node offset = map.get(partition);
      if (partition.matches("\\d{1,9}")) {
        offset
            .number(0, Long.MAX_VALUE)
            .ifPresent(at -> offsets.put(Integer.valueOf(partition), at));
      } else {
        offset.error("This is no partition's number. Write it as in {\"0\": 500, \"1\": 720}.");
      }
    }
    return offsets;
  }
}
