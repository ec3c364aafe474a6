package io.kylinmr.metadata.error;

import com.google.common.base.Joiner;
import com.google.common.base.Throwables;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells a full disk, and says so plainly. Tasks, Hive and HBase pass on only a cause's text. */
public final class FullDisk {
  private static final Pattern LOCAL =
      Pattern.compile(
          "No space left on device|Disk quota exceeded|No space available in any of the local directories|Could not find any valid local directory");
  private static final Pattern HDFS =
      Pattern.compile("(DiskSpace|NameSpace) quota .*is exceeded|could only be written to 0 of");

  private FullDisk() {}

  /** Empty if the text of a failure is about something else. */
  public static Optional<String> explain(String cause) {
    if (HDFS.matcher(cause).find()) {
      return Optional.of(
          "HDFS has no room: its DataNodes are full or down, or a quota is used up. Nothing that was stored is lost. Free some space or raise the quota, then try again or resume the job.");
    }
    return LOCAL.matcher(cause).find()
        ? Optional.of(
            "The disk is full: the data folder's, a new backup's or, on a cluster, a node's. Nothing that was stored is lost. Free some space, then try again or resume the job.")
        : Optional.empty();
  }

  /** The same for any of a failure's causes. */
  public static Optional<String> explain(Throwable failure) {
    return explain(Joiner.on('\n').join(Throwables.getCausalChain(failure)));
  }
}
