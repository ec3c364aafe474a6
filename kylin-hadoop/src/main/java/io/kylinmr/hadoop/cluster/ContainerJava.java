package io.kylinmr.hadoop.cluster;

import static io.kylinmr.hadoop.HadoopSettings.JAVA_ARCHIVE;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.error.ConflictException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.jspecify.annotations.Nullable;

/** The Java of a job's master and tasks: its options, and the runtime that a site may ship. */
public final class ContainerJava {
  /**
   * A runtime that containers are to unpack.
   *
   * @param archive its URL, and after a # the name of its link
   * @param home the value of JAVA_HOME
   */
  public record Shipped(String archive, String home) {}

  private static final String LINK = "kylin-java";
  private static final String PROGRAM = "bin/java";

  /** Hive's times must not depend on a node's zone, nor text on its locale. */
  private static final String PROPERTIES =
      "-Duser.timezone=%s -Dfile.encoding=UTF-8 -Dcom.google.protobuf.use_unsafe_pre22_gencode=true";

  /**
   * Harmless, and new in Java 17. An older Java dies on it in words that YARN passes on, whereas a
   * master that cannot load our classes tells only its own log.
   */
  private static final String ONLY_17 = "--enable-native-access=ALL-UNNAMED";

  private static final Pattern TOO_OLD =
      Pattern.compile(
          "Unrecognized option: --(add-opens|enable-native-access)"
              + "|(class file|major\\.minor) version 61\\.0");

  private final Configuration conf;
  private final String archive;
  private final SharedJars shared;
  private @Nullable String home;

  /** {@code archive} is the value of its setting. */
  ContainerJava(Configuration conf, String archive, SharedJars shared) {
    this.conf = conf;
    this.archive = archive;
    this.shared = shared;
  }

  void prepare(Configuration job) throws IOException {
    // The administrator's options, so that an override of the usual ones need only give a heap.
    String options = options();
    for (String key :
        List.of(
            MRJobConfig.MAPRED_MAP_ADMIN_JAVA_OPTS, MRJobConfig.MAPRED_REDUCE_ADMIN_JAVA_OPTS)) {
      job.set(key, job.get(key, MRJobConfig.DEFAULT_MAPRED_ADMIN_JAVA_OPTS) + " " + options);
    }
    String masterKey = MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS;
    job.set(masterKey, job.get(masterKey, "") + " " + options);
    Optional<Shipped> java = shipped();
    if (java.isPresent()) {
      setJavaHome(job, java.get().home());
      Yarn.append(job, MRJobConfig.CACHE_ARCHIVES, java.get().archive());
    }
  }

  Optional<Shipped> shipped() throws IOException {
    if (archive.isEmpty()) {
      return Optional.empty();
    }
    // YARN expands this form on the node. Hadoop would expand $PWD here.
    String javaHome = "{{PWD}}/" + LINK + "/" + homeInArchive();
    Path path = isLocal() ? shared.upload(java.nio.file.Path.of(archive)) : new Path(archive);
    URI qualified = path.getFileSystem(conf).makeQualified(path).toUri();
    return Optional.of(new Shipped(qualified + "#" + LINK, javaHome));
  }

  /** Throws if YARN's diagnosis of a container shows an old Java. */
  public static void throwIfTooOld(String diagnosis, String container) {
    if (TOO_OLD.matcher(diagnosis).find()) {
      throw new ConflictException(
          "A YARN node ran %s on a Java older than 17. Set %s to a .tar.gz of Java 17, which jobs then take along, or install Java 17 on every node."
              .formatted(container, JAVA_ARCHIVE.key()));
    }
  }

  /** Tasks need the same packages opened as this process does, and its time zone. */
  public static String options() {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.startsWith("--add-opens=")),
            Stream.of(ONLY_17, PROPERTIES.formatted(TimeZone.getDefault().getID())))
        .collect(joining(" "));
  }

  /** Hadoop would join it to any other JAVA_HOME with a colon, so all others go. */
  private static void setJavaHome(Configuration job, String javaHome) {
    Map<String, String> administrators =
        Map.of(
            MRJobConfig.MR_AM_ADMIN_USER_ENV, MRJobConfig.DEFAULT_MR_AM_ADMIN_USER_ENV,
            MRJobConfig.MAPRED_ADMIN_USER_ENV, MRJobConfig.DEFAULT_MAPRED_ADMIN_USER_ENV);
    administrators.forEach(job::setIfUnset);
    for (String key :
        List.of(
            MRJobConfig.MR_AM_ADMIN_USER_ENV,
            MRJobConfig.MAPRED_ADMIN_USER_ENV,
            MRJobConfig.MR_AM_ENV,
            JobConf.MAPRED_MAP_TASK_ENV,
            JobConf.MAPRED_REDUCE_TASK_ENV,
            "mapred.child.env")) {
      job.unset(key + ".JAVA_HOME");
      String variables = job.getRaw(key);
      if (variables != null) {
        // No value may end up empty, since it would give way to a node's own.
        String own = (administrators.containsKey(key) ? "JAVA_HOME=" : "KYLIN_JAVA=") + javaHome;
        job.set(
            key,
            Stream.concat(
                    Splitter.on(',')
                        .splitToStream(variables)
                        .filter(variable -> !variable.strip().startsWith("JAVA_HOME=")),
                    Stream.of(own))
                .collect(joining(",")));
      }
    }
  }

  private boolean isLocal() {
    return archive.startsWith("/");
  }

  /** Vendors pack a runtime in a folder that is named after its version. */
  private synchronized String homeInArchive() throws IOException {
    if (home == null) {
      Path path = new Path(archive);
      FileSystem files = isLocal() ? FileSystem.getLocal(conf).getRaw() : path.getFileSystem(conf);
      if (!files.exists(path)) {
        throw unusable("does not exist");
      }
      try (InputStream packed = files.open(path);
          TarArchiveInputStream tar = new TarArchiveInputStream(new GZIPInputStream(packed))) {
        ArchiveEntry entry = tar.getNextEntry();
        while (entry != null && !entry.getName().matches("(\\./)?([\\w.+-]+/)?" + PROGRAM)) {
          entry = tar.getNextEntry();
        }
        if (entry == null) {
          throw unusable("has no %s, at its top or in a folder there".formatted(PROGRAM));
        }
        home = entry.getName().substring(0, entry.getName().length() - PROGRAM.length());
      } catch (IOException e) {
        if (!isLocal() && !(e instanceof ZipException)) {
          throw e;
        }
        throw unusable("cannot be read (%s)".formatted(e.getMessage()));
      }
    }
    return home;
  }

  private ConflictException unusable(String why) {
    return new ConflictException(
        "%s %s. Set %s to a .tar.gz of Java 17 for the nodes' kind of machine."
            .formatted(archive, why, JAVA_ARCHIVE.key()));
  }
}
