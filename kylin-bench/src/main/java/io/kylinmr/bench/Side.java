package io.kylinmr.bench;

/** Who builds a workload, and under what conditions. */
enum Side {
  MR("Kylin MR"),
  KYLIN("Apache Kylin"),
  DUCKDB("DuckDB"),
  ONE_CORE("Kylin MR on one core"),
  SERVER("Kylin MR on a running server"),
  PLAIN_CUBE("DuckDB's GROUP BY CUBE"),
  SPARK("Kylin MR on Spark"),
  SPARK_SQL("Spark SQL");

  private final String title;

  Side(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  boolean builds(Workload workload) {
    return switch (this) {
      case MR -> true;
      case KYLIN -> workload.isCompared();
      case DUCKDB -> workload.isCompared() || workload == Workload.PARQUET;
      case ONE_CORE -> workload == Workload.WIDE;
      case SPARK, SPARK_SQL -> workload == Workload.WIDE || workload == Workload.TALL;
      case SERVER, PLAIN_CUBE -> workload == Workload.SKEWED;
    };
  }
}
