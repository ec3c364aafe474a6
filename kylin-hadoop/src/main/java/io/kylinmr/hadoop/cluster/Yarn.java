package io.kylinmr.hadoop.cluster;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Readies jobs for the cluster, ours and Hive's, and finds and kills them by their tags. */
public final class Yarn {
  private static final String TAG_PREFIX = "kylinmr-";

  /** Hive's and ORC's times must not depend on a node's zone, nor text on its locale. */
  private static final String TASK_PROPERTIES =
      "-Duser.timezone=UTC -Dfile.encoding=UTF-8 -Dcom.google.protobuf.use_unsafe_pre22_gencode=true";

  private final Configuration conf;
  private final SharedJars jars;

  Yarn(Configuration conf, SharedJars jars) {
    this.conf = conf;
    this.jars = jars;
  }

  /** Gives a job our jars in place of any that it would upload, our JVM options, and tags. */
  public void prepare(Configuration job, List<String> tags) throws IOException {
    job.unset(MRJobConfig.JAR);
    for (Path jar : jars.upload()) {
      append(job, MRJobConfig.CACHE_FILES, jar.toUri().toString());
    }
    // The cluster's own Guava, Jackson and protobuf are older than ours.
    job.setBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, true);
    job.setBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false);
    // The administrator's options, so that an override of the usual ones need only give a heap.
    String options = javaOptions();
    for (String key :
        List.of(
            MRJobConfig.MAPRED_MAP_ADMIN_JAVA_OPTS, MRJobConfig.MAPRED_REDUCE_ADMIN_JAVA_OPTS)) {
      job.set(key, job.get(key, MRJobConfig.DEFAULT_MAPRED_ADMIN_JAVA_OPTS) + " " + options);
    }
    String masterKey = MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS;
    job.set(masterKey, job.get(masterKey, "") + " " + options);
    tags.forEach(tag -> append(job, MRJobConfig.JOB_TAGS, tag(tag)));
  }

  /** A tag as YARN has it. */
  public static String tag(String name) {
    return TAG_PREFIX + name;
  }

  /** The applications with this tag that YARN remembers, oldest first. */
  public List<Application> tagged(String tag) throws IOException {
    return ask(client -> client.getApplications(null, null, Set.of(tag(tag)))).stream()
        .sorted(Comparator.comparing(ApplicationReport::getApplicationId))
        .map(report -> new Application(conf, report))
        .toList();
  }

  /** Returns once they have been killed. It works on a thread that has been interrupted, too. */
  public void kill(String tag) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      for (Application application : tagged(tag)) {
        if (!application.hasEnded()) {
          ask(
              client -> {
                client.killApplication(application.id(), "Stopped by Kylin MR");
                return application;
              });
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Tasks need the same packages opened as this process does. */
  private static String javaOptions() {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.startsWith("--add-opens=")),
            Stream.of(TASK_PROPERTIES))
        .collect(joining(" "));
  }

  private static void append(Configuration job, String key, String value) {
    String present = job.getTrimmed(key, "");
    job.set(key, present.isEmpty() ? value : present + "," + value);
  }

  @FunctionalInterface
  interface Question<T> {
    T ask(YarnClient client) throws IOException, YarnException;
  }

  <T> T ask(Question<T> question) throws IOException {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(new Configuration(conf));
      client.start();
      return question.ask(client);
    } catch (ConnectException e) {
      throw new IOException(
          "YARN's ResourceManager does not answer. Check that it is running, and its address in yarn-site.xml.",
          e);
    } catch (YarnException e) {
      throw new IOException("YARN says: " + e.getMessage(), e);
    }
  }
}
