package io.kylinmr.hadoop.cluster;

import io.kylinmr.hadoop.site.SiteJars;
import java.io.IOException;
import java.net.ConnectException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Readies jobs for the cluster, ours and Hive's, and finds and kills them by their tags. */
public final class Yarn {
  private static final String TAG_PREFIX = "kylinmr-";

  private final Configuration conf;
  private final SharedJars jars;
  private final ContainerJava runtime;

  Yarn(Configuration conf, SharedJars jars, ContainerJava runtime) {
    this.conf = conf;
    this.jars = jars;
    this.runtime = runtime;
  }

  /**
   * Gives a job our jars in place of any that it would upload, the site's jars, its Java, and tags.
   */
  public void prepare(Configuration job, List<String> tags) throws IOException {
    job.unset(MRJobConfig.JAR);
    for (Path jar : jars.uploadOurs()) {
      append(job, MRJobConfig.CACHE_FILES, jar.toUri().toString());
    }
    addSiteJars(job);
    // The cluster's own Guava, Jackson and protobuf are older than ours.
    job.setBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, true);
    job.setBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false);
    runtime.prepare(job);
    tags.forEach(tag -> append(job, MRJobConfig.JOB_TAGS, tag(tag)));
  }

  /** Last on the class path, as in the server. Hadoop puts all that is not in a folder first. */
  private void addSiteJars(Configuration job) throws IOException {
    for (java.nio.file.Path local : SiteJars.list()) {
      Path jar = jars.upload(local);
      String link = "site-jars/" + jar.getName();
      append(job, MRJobConfig.CACHE_FILES, jar.toUri() + "#" + link);
      job.setIfUnset(
          MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
          MRJobConfig.DEFAULT_MAPREDUCE_CROSS_PLATFORM_APPLICATION_CLASSPATH);
      append(job, MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH, "{{PWD}}/" + link);
    }
  }

  /** Where on HDFS a zip of these files is. Their names there sort in this order. */
  public Path share(List<java.nio.file.Path> files) throws IOException {
    return jars.uploadZipped(files);
  }

  /** Empty if containers use their nodes' own. */
  public Optional<ContainerJava.Shipped> shippedJava() throws IOException {
    return runtime.shipped();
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

  /** The application that has just been submitted with a tag of its own. */
  public Application submitted(String tag) throws IOException {
    return tagged(tag).stream()
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "YARN does not list the job that it has just accepted. Try again."));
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

  static void append(Configuration job, String key, String value) {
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
