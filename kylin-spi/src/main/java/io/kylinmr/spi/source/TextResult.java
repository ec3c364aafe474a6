package io.kylinmr.spi.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement returned.
 *
 * @param columns empty for a statement that returns nothing, such as CREATE TABLE
 * @param rows values as Hive prints them, with null for NULL
 * @param truncated whether there were more rows than the caller allowed
 */
public record TextResult(
    List<String> columns, List<List<@Nullable String>> rows, boolean truncated) {
  public static final TextResult NONE = new TextResult(List.of(), List.of(), false);

  public TextResult {
    columns = List.copyOf(columns);
    rows = List.copyOf(rows);
  }
}
