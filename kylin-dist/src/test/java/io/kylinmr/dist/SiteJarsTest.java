package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Site jars in the embedded runtime. */
@Timeout(600)
class SiteJarsTest {
  private static final String HIVE = "-Dkylin.source.hive.config-override.";

  private ExampleSite site;
  private Shell shell;

  @BeforeEach
  void makeSite(@TempDir Path folder) throws Exception {
    site = ExampleSite.in(folder);
    shell =
        new Shell(
            folder.resolve("data"),
            List.of("env", "KYLIN_CONF=" + site.conf(), Shell.KYLIN, "-Dkylin.server.port=0"));
  }

  @Test
  void tablesReadThroughThemWhileOtherCodecsAndHooksAreMissing() throws Exception {
    shell.run(
        HIVE + "io.compression.codecs=example.AbsentCodec," + ExampleSite.CODECS,
        HIVE + "hive.exec.post.hooks=" + ExampleSite.HOOK,
        HIVE + "hive.exec.pre.hooks=example.Tidy",
        "-Dkylin.engine.mr.config-override.io.compression.codecs=" + ExampleSite.CODECS,
        "start");
    try {
      site.install(shell);
      shell.run("build", ExampleSite.CUBE);
      ExampleSite.assertAnswers(shell);

      Files.write(site.folder().resolve("far/more.x9"), new byte[] {'a', 0, ',', '1'});
      assertThat(shell.start("build", ExampleSite.CUBE).exits(1).err())
          .contains("more.x9 needs the codec example.AbsentCodec", site.jars().toString());
    } finally {
      shell.run("stop");
    }
  }

  @Test
  void aServerDoesNotStartOnJarsThatItCannotTrust() throws Exception {
    Path jar = site.addJar("vendor.jar", "hive-site.xml");
    assertThat(refusal()).contains("vendor.jar holds a hive-site.xml");

    Files.writeString(jar, "half a download");
    assertThat(refusal()).contains("vendor.jar is damaged");

    Files.delete(jar);
    Files.setPosixFilePermissions(site.jars(), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(refusal()).contains("Any user may write to " + site.jars());
  }

  private String refusal() throws Exception {
    return shell.start("cubes").exits(2).err();
  }
}
