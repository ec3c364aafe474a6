package io.kylinmr.hadoop.cluster;

import com.google.common.base.Suppliers;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.site.MissingCodecs;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * One installation's share of a cluster's HDFS and YARN. Only the login is not left until first
 * use.
 */
public final class ClusterHadoop {
  /** YARN's own default keeps a command silent for a quarter of an hour. */
  private static final int RESOURCE_MANAGER_WAIT_MILLIS = 60_000;

  private final Configuration conf;
  private final Supplier<Path> root;
  private final Yarn yarn;

  /** The id is asked for late, since it is kept in an HBase that needs this configuration. */
  public ClusterHadoop(
      Map<String, String> environment, Settings settings, Supplier<String> installationId) {
    this(environment, settings, installationId, Map.of());
  }

  /** {@code overrides} beat the site's files. */
  public ClusterHadoop(
      Map<String, String> environment,
      Settings settings,
      Supplier<String> installationId,
      Map<String, String> overrides) {
    SiteFolder site =
        SiteFolder.named("HADOOP_CONF_DIR", environment, "core-site.xml", "yarn-site.xml");
    conf = new YarnConfiguration();
    conf.setInt(
        YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, RESOURCE_MANAGER_WAIT_MILLIS);
    site.read("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml")
        .forEach(conf::set);
    overrides.forEach(conf::set);
    if ("file".equals(FileSystem.getDefaultUri(conf).getScheme())) {
      throw site.lacks("a shared file system as fs.defaultFS");
    }
    conf.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    // Hadoop's shutdown hook would close HDFS under the steps that are still stopping.
    conf.setBoolean("fs.automatic.close", false);
    MissingCodecs.drop(conf);
    Kerberos.logIn(conf, settings);
    String parent = settings.get(HadoopSettings.HDFS_WORKING_DIR);
    root = Suppliers.memoize(() -> create(new Path(parent, installationId.get())));
    SharedJars jars = new SharedJars(conf, () -> new Path(root(), "jars"));
    yarn =
        new Yarn(
            conf, jars, new ContainerJava(conf, settings.get(HadoopSettings.JAVA_ARCHIVE), jars));
  }

  /** A new copy of the site's settings. */
  public Configuration configuration() {
    return new Configuration(conf);
  }

  /** The installation's folder, which only its user can enter. */
  public Path root() {
    return root.get();
  }

  /** The workspace in that folder. */
  public Workspace workspace() {
    return new Workspace(() -> new HadoopFolder(configuration(), root()));
  }

  public Yarn yarn() {
    return yarn;
  }

  private Path create(Path folder) {
    try {
      FileSystem files = folder.getFileSystem(conf);
      files.mkdirs(folder, new FsPermission("700"));
      return files.makeQualified(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(
          new IOException(
              "Cannot create the working folder %s (%s). Check that HDFS is up, and that this user may write to %s."
                  .formatted(
                      folder,
                      String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                      HadoopSettings.HDFS_WORKING_DIR.key()),
              e));
    }
  }
}
