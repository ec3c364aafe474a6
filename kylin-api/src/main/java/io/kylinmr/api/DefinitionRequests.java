package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies of apply. */
public interface DefinitionRequests {
  /** {@code content} is the file's bytes in Base64. */
  record FileBody(@Nullable String path, @Nullable String content) {}

  /** Definition files to save, all or none. */
  record ApplyBody(
      @Nullable List<@Nullable FileBody> files, @Nullable String project, boolean dryRun) {}

  /** A metadata backup on the server's machine. */
  record MetadataBackupBody(
      @Nullable String folder,
      @Nullable String prefix,
      @Nullable String project,
      boolean fromKylin,
      boolean dryRun) {}
}
