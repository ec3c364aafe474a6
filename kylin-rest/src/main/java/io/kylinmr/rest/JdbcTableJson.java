package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import java.util.stream.IntStream;

/** A table as the JDBC driver lists it. The driver fails on any key but these, so add none. */
final class JdbcTableJson {
  private static final String CATALOG = "defaultCatalog";
  private static final int NOT_APPLICABLE = -1;

  private JdbcTableJson() {}

  static JsonNode of(Table table) {
    return named(table)
        .put("table_TYPE", "TABLE")
        .putNull("remarks")
        .putNull("type_CAT")
        .putNull("type_SCHEM")
        .putNull("type_NAME")
        .putNull("self_REFERENCING_COL_NAME")
        .putNull("ref_GENERATION")
        .set(
            "columns",
            Api.array(IntStream.range(0, table.columns().size()).mapToObj(i -> column(table, i))));
  }

  private static JsonNode column(Table table, int index) {
    Column source = table.columns().get(index);
    ResultColumn column = QueryEngine.columnOf(source);
    return named(table)
        .put("column_NAME", source.name())
        .put("data_TYPE", column.type().getVendorTypeNumber())
        .put("type_NAME", column.type().getName())
        .put("column_SIZE", column.precision())
        .put("buffer_LENGTH", NOT_APPLICABLE)
        .put("decimal_DIGITS", column.scale())
        .put("num_PREC_RADIX", 10)
        .put("nullable", column.nullable() ? 1 : 0)
        .putNull("remarks")
        .putNull("column_DEF")
        .put("sql_DATA_TYPE", NOT_APPLICABLE)
        .put("sql_DATETIME_SUB", NOT_APPLICABLE)
        .put("char_OCTET_LENGTH", source.type().isText() ? column.precision() : NOT_APPLICABLE)
        .put("ordinal_POSITION", index + 1)
        .put("is_NULLABLE", column.nullable() ? "YES" : "NO")
        .putNull("scope_CATLOG")
        .putNull("scope_SCHEMA")
        .putNull("scope_TABLE")
        .put("source_DATA_TYPE", NOT_APPLICABLE)
        .put("is_AUTOINCREMENT", "NO");
  }

  private static ObjectNode named(Table table) {
    return Api.object()
        .put("table_CAT", CATALOG)
        .put("table_SCHEM", table.name().database())
        .put("table_NAME", table.name().name());
  }
}
