package io.kylinmr.bench;

/** Who answers the star's queries. All but the first two are in their clients' own process. */
enum QuerySide {
  HTTP("Kylin MR, HTTP"),
  POSTGRES("Kylin MR, PG"),
  IN_PROCESS("Kylin MR"),
  PINOT("Pinot"),
  DUCKDB("DuckDB");

  private final String title;

  QuerySide(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}
