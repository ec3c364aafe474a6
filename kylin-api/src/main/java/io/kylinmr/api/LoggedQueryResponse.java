package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of a project's query log. */
public record LoggedQueryResponse(
    long time,
    String user,
    String protocol,
    List<String> tables,
    String sql,
    @JsonProperty("sql_whole") boolean sqlWhole,
    String outcome,
    @Nullable String reason,
    @JsonProperty("duration_ms") long durationMs,
    @JsonProperty("rows_read") long rowsRead,
    @JsonProperty("rows_returned") long rowsReturned,
    List<Scan> scans) {
  /** One read of a cuboid, or of kept rows. */
  public record Scan(
      String cube,
      long cuboid,
      @JsonProperty("rows_read") long rowsRead,
      List<String> dimensions,
      @JsonProperty("kept_rows") boolean keptRows) {}
}
