package io.kylinmr.server.service;

import io.kylinmr.catalog.DefinitionFile;
import java.util.List;

/** The definitions of the cube {@code c}, over the table {@code DB.T (D, V)}. */
public final class SmallCube {
  private SmallCube() {}

  /** D has this type, and partitions the model in this format unless that is null. */
  public static List<DefinitionFile> files(String type, String format) {
    String partitioning =
        format == null
            ? "null"
            : """
              {"partition_date_column": "D", "partition_date_format": "%s"}"""
                .formatted(format);
    return List.of(
        new DefinitionFile(
            "table/DB.T.json",
            """
            {"database": "DB", "name": "T", "columns": [{"name": "D", "datatype": "%s"}, {"name": "V", "datatype": "int"}]}
            """
                .formatted(type)),
        new DefinitionFile(
            "model_desc/m.json",
            """
            {"name": "m", "fact_table": "DB.T", "partition_desc": %s}
            """
                .formatted(partitioning)),
        new DefinitionFile(
            "cube_desc/c.json",
            """
            {"name": "c", "model_name": "m", "dimensions": ["D"], "measures": ["SUM(V)"], "partition_date_start": "2024-01-01"}
            """));
  }
}
