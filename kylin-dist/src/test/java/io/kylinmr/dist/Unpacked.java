package io.kylinmr.dist;

import com.google.common.collect.Iterables;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The archive, unpacked as awkwardly as users may: read-only, in a path with spaces, and behind a
 * symbolic link. Its user is not root, and has the bare variables of cron.
 */
record Unpacked(Path folder) {
  private static final int NOBODY = 65534;

  static Unpacked in(Path folder) throws IOException, InterruptedException {
    Unpacked unpacked = new Unpacked(folder);
    try (DirectoryStream<Path> archives =
        Files.newDirectoryStream(Shell.ROOT.resolve("kylin-dist/target"), "*-bin.tar.gz")) {
      unpacked
          .shell()
          .cron(
              """
              set -e; mkdir "$PLACE" home; tar xzf "$ARCHIVE" -C "$PLACE"; chmod -R a-w "$PLACE"
              ln -s "$PLACE"/* installed; chmod 755 .; chmod 777 home
              """,
              Map.of(
                  "ARCHIVE",
                  Iterables.getOnlyElement(archives).toString(),
                  "PLACE",
                  "my programs #1"))
          .exits(0);
    }
    return unpacked;
  }

  Path installation() {
    return folder.resolve("installed");
  }

  /** Starts a bash script in the user's home, with the installation's commands on its path. */
  Shell.Call start(String script) throws IOException {
    String asUser =
        new UnixSystem().getUid() == 0
            ? "setpriv --reuid=%1$d --regid=%1$d --clear-groups".formatted(NOBODY)
            : "";
    return shell()
        .cron(
            "cd \"$HOME\" && exec %s bash -e -c \"$SCRIPT\"".formatted(asUser),
            Map.of(
                "SCRIPT", script,
                "HOME", folder.resolve("home").toString(),
                "KYLIN_HOME", installation().toString(),
                "PATH", installation() + "/bin:/usr/bin:/bin",
                "JAVA_HOME", System.getProperty("java.home"),
                "KYLIN_JVM_SETTINGS", Shell.QUICK_JVM,
                // Nor can it write a class archive, which would keep a core busy after the test.
                "XDG_CACHE_HOME", installation().toString()));
  }

  private Shell shell() {
    return new Shell(folder.resolve("unused"));
  }
}
