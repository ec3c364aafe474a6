package io.kylinmr.bench;

import java.util.List;

/** The definitions that the query benchmark builds. */
final class StarCubes {
  /**
   * Each flight has an aggregation group, and the columns that queries filter on lead the row key.
   */
  static final List<String> STAR =
      List.of(
          """
      {"name": "star", "fact_table": "DEFAULT.LINEORDER", "partition_desc": {"partition_date_column": "LO_ORDERDATE"}, "lookups": [
        {"table": "DEFAULT.DATES", "join": {"type": "inner", "primary_key": ["D_DATE"], "foreign_key": ["LO_ORDERDATE"]}},
        {"table": "DEFAULT.CUSTOMER", "join": {"type": "inner", "primary_key": ["C_CUSTKEY"], "foreign_key": ["LO_CUSTKEY"]}},
        {"table": "DEFAULT.SUPPLIER", "join": {"type": "inner", "primary_key": ["S_SUPPKEY"], "foreign_key": ["LO_SUPPKEY"]}},
        {"table": "DEFAULT.PART", "join": {"type": "inner", "primary_key": ["P_PARTKEY"], "foreign_key": ["LO_PARTKEY"]}}]}
      """,
          """
      {"name": "star", "model_name": "star", "partition_date_start": "1992-01-01",
       "dimensions": ["S_REGION", "S_NATION", "S_CITY", "C_REGION", "C_NATION", "C_CITY", "P_MFGR", "P_CATEGORY", "P_BRAND",
         "D_YEAR", "D_YEARMONTHNUM", "D_WEEKNUMINYEAR", "LO_DISCOUNT", "LO_QUANTITY"],
       "measures": ["SUM(LO_EXTENDEDPRICE)", "SUM(LO_REVENUE)", "SUM(LO_SUPPLYCOST)"],
       "aggregation_groups": [
         {"includes": ["D_YEAR", "D_YEARMONTHNUM", "D_WEEKNUMINYEAR", "LO_DISCOUNT", "LO_QUANTITY"],
          "select_rule": {"mandatory_dims": ["D_YEAR"], "joint_dims": [["LO_DISCOUNT", "LO_QUANTITY"]]}},
         {"includes": ["D_YEAR", "D_YEARMONTHNUM", "S_REGION", "S_NATION", "S_CITY", "C_REGION", "C_NATION", "C_CITY"],
          "select_rule": {"mandatory_dims": ["D_YEAR"], "hierarchy_dims": [["S_REGION", "S_NATION", "S_CITY"], ["C_REGION", "C_NATION", "C_CITY"]]}},
         {"includes": ["D_YEAR", "S_REGION", "S_NATION", "S_CITY", "C_REGION", "C_NATION", "P_MFGR", "P_CATEGORY", "P_BRAND"],
          "select_rule": {"mandatory_dims": ["D_YEAR"],
            "hierarchy_dims": [["S_REGION", "S_NATION", "S_CITY"], ["C_REGION", "C_NATION"], ["P_MFGR", "P_CATEGORY", "P_BRAND"]]}}]}
      """);

  /** No cuboid of this one answers any of the queries, so its rows must. */
  static final List<String> ROWS =
      List.of(
          STAR.get(0),
          """
      {"name": "star", "model_name": "star", "partition_date_start": "1992-01-01",
       "dimensions": ["LO_ORDERDATE"], "measures": ["COUNT(*)"], "keep_rows": true}
      """);

  private StarCubes() {}

  /** A model and a cube of this name over the early days. */
  static List<String> daily(String name) {
    return List.of(
        """
        {"name": "%s", "fact_table": "DEFAULT.EARLY", "partition_desc": {"partition_date_column": "LO_ORDERDATE"}}
        """
            .formatted(name),
        """
        {"name": "%s", "model_name": "%s", "partition_date_start": "1992-01-01",
         "dimensions": ["LO_ORDERDATE", "LO_DISCOUNT", "LO_QUANTITY"], "measures": ["SUM(LO_REVENUE)"]}
        """
            .formatted(name, name));
  }
}
