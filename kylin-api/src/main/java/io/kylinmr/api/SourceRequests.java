package io.kylinmr.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bodies of import and hive. */
public interface SourceRequests {
  /** What an import does to a table that exists. */
  enum ImportMode {
    CREATE,
    APPEND,
    REPLACE,
    REPLACE_RANGE
  }

  /** {@code path} is on the server's machine; {@code name} is what the user calls it. */
  record ImportFileBody(@Nullable String name, @Nullable String path) {}

  /** {@code options} have the names of an upload's parameters. */
  record ImportBody(
      @Nullable String project,
      @Nullable List<ImportFileBody> files,
      @Nullable String table,
      @Nullable ImportMode mode,
      @Nullable Map<String, String> options) {}

  /** Hive statements, separated by semicolons. */
  record HiveBody(@Nullable String script, int maxRows) {}
}
