package io.kylinmr.catalog;

import com.google.common.collect.ImmutableListMultimap;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.List;

/** Files cannot be applied, because of problems in them or in definitions that depend on them. */
public final class RefusedFilesException extends InvalidInputException {
  private static final long serialVersionUID = 1L;

  private final ImmutableListMultimap<String, String> byFile;

  RefusedFilesException(ImmutableListMultimap<String, String> byFile) {
    super(messageOf(byFile.values().stream().distinct().toList()));
    this.byFile = byFile;
  }

  /** Each begins with the file's path. */
  public List<String> problemsOf(DefinitionFile file) {
    return byFile.get(file.path()).stream().distinct().toList();
  }

  private static String messageOf(List<String> problems) {
    return "Nothing was saved, because of %s:\n  %s"
        .formatted(
            problems.size() == 1 ? "this problem" : problems.size() + " problems",
            String.join("\n  ", problems));
  }
}
