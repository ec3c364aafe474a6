package io.kylinmr.bench.pinot;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.startree.v2.builder.MultipleTreesBuilder;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.StarTreeIndexConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** Builds one segment of all the rows, with a star-tree made for each kind of query. */
public final class StarSegment {
  /** A hundredth of Pinot's default, so that the queries descend further and scan less. */
  private static final int LEAF_RECORDS = 100;

  /**
   * Pinot takes the first tree that fits a query. A column that is marked {@code *} gets star
   * nodes: some query of that tree leaves it out and needs a later one.
   */
  private static final List<StarTreeIndexConfig> TREES =
      List.of(
          tree("lo_discounted", "d_year d_yearmonthnum* d_weeknuminyear* lo_discount lo_quantity"),
          tree("lo_revenue", "s_region p_category* p_brand d_year"),
          tree("lo_revenue", "c_city s_city d_year d_yearmonthnum"),
          tree("lo_revenue", "c_region* s_region* c_nation s_nation d_year c_city s_city"),
          tree("lo_profit", "c_region s_region p_mfgr d_year c_nation"),
          tree("lo_profit", "c_region s_region s_nation d_year p_mfgr p_category s_city p_brand"));

  private StarSegment() {}

  /** Takes the tables' folder, and the segment's, which exists only once it is whole. */
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[1]);
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    try (JoinedRows rows = new JoinedRows(Path.of(args[0]))) {
      SegmentGeneratorConfig config =
          new SegmentGeneratorConfig(
              new TableConfigBuilder(TableType.OFFLINE)
                  .setTableName(JoinedRows.TABLE)
                  .setNoDictionaryColumns(List.of("lo_discounted", "lo_revenue", "lo_profit"))
                  .build(),
              rows.schema());
      config.setOutDir(folder + "-unfinished");
      config.setSegmentName(JoinedRows.TABLE);
      driver.init(config, rows);
      driver.build();
    }
    // Apart from the segment, whose own step would sort the rows on disk.
    try (MultipleTreesBuilder trees =
        new MultipleTreesBuilder(
            TREES, false, driver.getOutputDirectory(), MultipleTreesBuilder.BuildMode.ON_HEAP)) {
      trees.build();
    }
    Files.move(driver.getOutputDirectory().toPath(), folder);
    System.exit(0);
  }

  private static StarTreeIndexConfig tree(String summed, String columns) {
    List<String> marked = List.of(columns.split(" "));
    return new StarTreeIndexConfig(
        marked.stream().map(column -> column.replace("*", "")).toList(),
        marked.stream().filter(column -> !column.endsWith("*")).toList(),
        List.of("SUM__" + summed),
        null,
        LEAF_RECORDS);
  }
}
