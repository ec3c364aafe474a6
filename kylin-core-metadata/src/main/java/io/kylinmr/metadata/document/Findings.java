package io.kylinmr.metadata.document;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The errors and notes about one file. */
public final class Findings {
  private static final int MAX_LISTED = 100;

  private final String file;
  private final boolean strict;
  private final Set<String> errors;
  private final Set<String> notes;

  /**
   * @param strict false for a file that was accepted before, which must still load where the
   *     settings or the known fields have changed since
   */
  public Findings(String file, boolean strict) {
    this.file = file;
    this.strict = strict;
    errors = new LinkedHashSet<>();
    notes = new LinkedHashSet<>();
  }

  /** One that makes notes in {@code whole} of its errors too. */
  Findings(Findings whole) {
    file = whole.file;
    strict = whole.strict;
    errors = whole.notes;
    notes = whole.notes;
  }

  public String file() {
    return file;
  }

  public boolean isStrict() {
    return strict;
  }

  public List<String> errors() {
    return List.copyOf(errors);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  boolean hasErrors() {
    return !errors.isEmpty();
  }

  boolean isFull() {
    return errors.size() >= MAX_LISTED;
  }

  void error(String where, String reason) {
    add(errors, where, reason);
  }

  void note(String where, String remark) {
    add(notes, where, remark);
  }

  private void add(Set<String> list, String where, String text) {
    String finding =
        list.size() >= MAX_LISTED
            ? file + ": There are more than the " + MAX_LISTED + " listed."
            : file + ": " + (where.isEmpty() ? "" : where + ": ") + text;
    // A line break in the quoted text could make it look like a separate message.
    list.add(finding.replace("\n", "\\n"));
  }
}
