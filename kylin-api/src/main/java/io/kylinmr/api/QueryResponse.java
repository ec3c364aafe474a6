package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields of a query's answer that the command line reads. The server streams the whole. */
public record QueryResponse(
    List<Column> columnMetas,
    List<List<@Nullable String>> results,
    @JsonProperty("duration") long durationMs,
    boolean pushDown,
    boolean keptRows,
    boolean approximate,
    List<Gap> unbuilt) {
  /** A column of the results. */
  public record Column(String label, boolean approximate) {}

  /** A range that the query asked for and no segment covers. */
  public record Gap(String cube, String range) {}
}
