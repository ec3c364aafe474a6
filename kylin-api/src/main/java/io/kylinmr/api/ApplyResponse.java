package io.kylinmr.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What apply did. Only a metadata backup has {@code skipped} and {@code rebuild}. */
public record ApplyResponse(
    List<Item> items,
    List<String> notes,
    @JsonInclude(NON_NULL) @Nullable List<Skipped> skipped,
    @JsonInclude(NON_NULL) @Nullable List<Rebuild> rebuild) {
  /** A definition that was taken. */
  public record Item(String kind, String project, String name, String outcome) {}

  /** Something in a backup that was not taken. */
  public record Skipped(String kind, @Nullable String project, String name, String reason) {}

  /** The command that builds some of Kylin's segments again. */
  public record Rebuild(
      String project,
      String cube,
      @JsonInclude(NON_NULL) @Nullable Long start,
      @JsonInclude(NON_NULL) @Nullable Long end,
      String range,
      String command) {}
}
