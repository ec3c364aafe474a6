package io.kylinmr.bench;

import java.nio.file.Path;
import java.time.LocalDate;

/** The query benchmark's tables, with types that Hive and DuckDB spell alike. */
public enum StarTable {
  LINEORDER(StarTable.FACT_COLUMNS),
  /** The line orders of the first hundred days. */
  EARLY(StarTable.FACT_COLUMNS),
  CUSTOMER("c_custkey int, c_city string, c_nation string, c_region string"),
  SUPPLIER("s_suppkey int, s_city string, s_nation string, s_region string"),
  PART("p_partkey int, p_mfgr string, p_category string, p_brand string"),
  DATES("d_date date, d_year int, d_yearmonthnum int, d_weeknuminyear int");

  static final LocalDate FIRST_DAY = LocalDate.of(1992, 1, 1);
  static final LocalDate END_DAY = LocalDate.of(1999, 1, 1);
  static final int EARLY_DAYS = 100;

  private static final String FACT_COLUMNS =
      "lo_orderdate date, lo_custkey int, lo_suppkey int, lo_partkey int, lo_quantity int, lo_discount int, lo_extendedprice bigint, lo_revenue bigint, lo_supplycost bigint";

  private final String columns;

  StarTable(String columns) {
    this.columns = columns;
  }

  public String columns() {
    return columns;
  }

  public Path file(Path folder) {
    return TextTable.file(name(), folder);
  }

  String createInHive(Path folder) {
    return TextTable.createInHive(name(), columns, folder.resolve(name()));
  }
}
