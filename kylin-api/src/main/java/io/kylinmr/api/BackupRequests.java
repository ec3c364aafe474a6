package io.kylinmr.api;

import org.jspecify.annotations.Nullable;

/** The bodies of backup and restore. A folder is an absolute path on the server's machine. */
public interface BackupRequests {
  /** Takes a backup. */
  record BackupBody(@Nullable String folder) {}

  /** Restores a backup, or only checks it. */
  record RestoreBody(@Nullable String folder, boolean check) {}
}
