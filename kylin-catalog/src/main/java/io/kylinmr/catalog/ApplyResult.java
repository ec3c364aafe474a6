package io.kylinmr.catalog;

import java.util.List;
import java.util.stream.Stream;

/**
 * What applying files did, or would do.
 *
 * @param notes things to know that are not errors, each of which names its file or its cube
 */
public record ApplyResult(List<Item> items, List<String> notes) {
  /** What happened to a definition. */
  public enum Outcome {
    CREATED,
    CHANGED,
    UNCHANGED
  }

  /** One definition. */
  public record Item(DefinitionKind kind, String project, String name, Outcome outcome) {}

  public ApplyResult {
    items = List.copyOf(items);
    notes = List.copyOf(notes);
  }

  public ApplyResult noting(List<String> more) {
    return new ApplyResult(items, Stream.concat(notes.stream(), more.stream()).toList());
  }
}
