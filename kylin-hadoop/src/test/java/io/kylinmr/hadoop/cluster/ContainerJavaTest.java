package io.kylinmr.hadoop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.ConflictException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerJavaTest {
  @TempDir Path folder;
  private final Configuration job = new JobConf();

  private Path archiveOf(String entry) throws IOException {
    Path file = folder.resolve("jre+1.tar.gz");
    try (TarArchiveOutputStream tar =
        new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(file)))) {
      tar.putArchiveEntry(new TarArchiveEntry(entry));
      tar.closeArchiveEntry();
    }
    return file;
  }

  private void prepare(Object archive) throws IOException {
    SharedJars shared =
        new SharedJars(job, () -> new org.apache.hadoop.fs.Path(folder.resolve("jars").toUri()));
    new ContainerJava(job, archive.toString(), shared).prepare(job);
  }

  @ParameterizedTest
  @CsvSource({"bin/java, ''", "jdk-17.0.9+9-jre/bin/java, jdk-17.0.9+9-jre/"})
  void theArchiveBeatsEveryOtherJavaHome(String entry, String home) throws IOException {
    job.set("mapreduce.admin.user.env", "JAVA_HOME=/old,A=1");
    job.set("mapreduce.map.env", "B=2, JAVA_HOME=/older");
    job.set("mapreduce.map.env.JAVA_HOME", "/oldest");

    prepare(archiveOf(entry));

    Map<String, String> task = new HashMap<>();
    MRApps.setEnvFromInputProperty(task, "mapreduce.admin.user.env", null, job);
    MRApps.setEnvFromInputProperty(task, "mapreduce.map.env", null, job);
    assertThat(task)
        .containsAllEntriesOf(
            Map.of("JAVA_HOME", "{{PWD}}/kylin-java/" + home, "A", "1", "B", "2"));
    assertThat(job.get("yarn.app.mapreduce.am.admin.user.env")).contains("LD_LIBRARY_PATH=");
    assertThat(job.get("mapreduce.job.cache.archives")).endsWith("-jre_1.tar.gz#kylin-java");
  }

  @Test
  void aWrongArchiveIsNamed() throws IOException {
    Map<Path, String> causes =
        Map.of(
            folder.resolve("none.tgz"), "does not exist",
            Files.writeString(folder.resolve("text.tgz"), "text"), "cannot be read",
            archiveOf("hadoop/bin/hadoop"), "has no bin/java");

    causes.forEach(
        (file, cause) ->
            assertThatThrownBy(() -> prepare(file))
                .isInstanceOf(ConflictException.class)
                .hasMessageContainingAll(file.toString(), cause, "kylin.env.java-archive"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Unrecognized option: --add-opens=java.base/java.lang=ALL-UNNAMED",
        "Unrecognized option: --enable-native-access=ALL-UNNAMED",
        "has been compiled by a more recent version of the Java Runtime (class file version 61.0)",
        "UnsupportedClassVersionError: a/B : Unsupported major.minor version 61.0"
      })
  void anOldJavaIsRecognised(String diagnosis) {
    assertThatThrownBy(() -> ContainerJava.throwIfTooOld(diagnosis, "a job"))
        .hasMessageContaining("a job on a Java older than 17");
  }

  @Test
  void aSitesOwnBadOptionIsNotBlamedOnJava() {
    assertThatCode(() -> ContainerJava.throwIfTooOld("Unrecognized option: -Xtypo", "a job"))
        .doesNotThrowAnyException();
  }
}
