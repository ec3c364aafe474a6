package io.kylinmr.hadoop.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.hadoop.Versions;
import io.kylinmr.metadata.error.ConflictException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.hdfs.DFSUtilClient;
import org.apache.hadoop.hdfs.web.URLConnectionFactory;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.slf4j.LoggerFactory;

/** Tries what a build does with HDFS and YARN. Each method says what it found, or throws. */
public final class HadoopCheck {
  private static final int VERSION_WAIT_MILLIS = 5000;
  private static final String PROBE_TEXT = "Written by kylin.sh doctor";

  private final ClusterHadoop hadoop;
  private final Configuration conf;

  /** The root of {@code hadoop} must be a folder that is only for this check. */
  public HadoopCheck(ClusterHadoop hadoop) {
    this.hadoop = hadoop;
    conf = hadoop.configuration();
  }

  public String hdfs() throws IOException {
    Path file = new Path(hadoop.root(), "probe");
    FileSystem files = file.getFileSystem(conf);
    try (FSDataOutputStream out = files.create(file, false)) {
      out.writeUTF(PROBE_TEXT);
    }
    try (FSDataInputStream in = files.open(file)) {
      if (!in.readUTF().equals(PROBE_TEXT)) {
        throw new IOException(file + " does not hold what was written to it");
      }
    }
    files.delete(file, false);
    return "%s Wrote, read and deleted a file under %s."
        .formatted(version(nameNodePages(), "Version"), hadoop.root().getParent());
  }

  /** Deletes the root, which {@link #hdfs} has created. */
  public void removeRoot() throws IOException {
    hadoop.root().getFileSystem(conf).delete(hadoop.root(), true);
  }

  /** A job's own files go there, and not to our working folder. */
  public void staging() throws IOException {
    String user = UserGroupInformation.getLoginUser().getShortUserName();
    Path folder = MRApps.getStagingAreaDir(conf, user);
    FileSystem files = folder.getFileSystem(conf);
    while (!files.exists(folder)) {
      folder = folder.getParent();
    }
    try {
      files.access(folder, FsAction.WRITE_EXECUTE);
    } catch (org.apache.hadoop.security.AccessControlException e) {
      throw new ConflictException(
          "%s cannot submit jobs, having no right to write to %s. Ask for the folder %s, owned by this user."
              .formatted(user, folder, MRApps.getStagingAreaDir(conf, user).getParent()));
    }
  }

  /** {@code overrides} has the settings of each kind of job, which may name a queue. */
  public String yarn(List<Map<String, String>> overrides) throws IOException {
    Set<String> queues = new TreeSet<>();
    for (Map<String, String> ofJob : overrides) {
      Configuration job = new Configuration(conf);
      ofJob.forEach(job::set);
      queues.add(job.get(MRJobConfig.QUEUE_NAME, YarnConfiguration.DEFAULT_QUEUE_NAME));
    }
    List<NodeReport> nodes =
        hadoop
            .yarn()
            .ask(
                client -> {
                  for (String queue : queues) {
                    checkQueue(client, queue);
                  }
                  return client.getNodeReports(NodeState.RUNNING);
                });
    if (nodes.isEmpty()) {
      throw new ConflictException(
          "YARN has no running node, so jobs would wait for ever. Start a NodeManager, or mend an unhealthy one.");
    }
    String page = WebAppUtils.getRMWebAppURLWithScheme(conf) + "/ws/v1/cluster/info";
    return "%s Running nodes: %d. May submit to the queue %s."
        .formatted(
            version(List.of(page), "hadoopVersion"), nodes.size(), String.join(" and ", queues));
  }

  private static void checkQueue(YarnClient client, String name) throws IOException, YarnException {
    String advice =
        "Name another as mapreduce.job.queuename, after both kylin.engine.mr.config-override. and kylin.source.hive.config-override.";
    QueueInfo queue = client.getQueueInfo(name);
    if (queue == null) {
      List<String> leaves =
          client.getAllQueues().stream()
              .filter(other -> other.getChildQueues().isEmpty())
              .map(QueueInfo::getQueueName)
              .sorted()
              .toList();
      throw new ConflictException(
          "YARN has no queue '%s', only %s. %s".formatted(name, leaves, advice));
    }
    if (queue.getQueueState() != QueueState.RUNNING) {
      throw new ConflictException("The queue '%s' takes no jobs now. %s".formatted(name, advice));
    }
    if (client.getQueueAclsInfo().stream()
        .filter(rights -> isSame(rights.getQueueName(), queue.getQueueName()))
        .flatMap(rights -> rights.getUserAcls().stream())
        .noneMatch(Set.of(QueueACL.SUBMIT_APPLICATIONS, QueueACL.ADMINISTER_QUEUE)::contains)) {
      throw new ConflictException(
          "This user may not submit to the queue '%s', and needs that right or another queue. %s"
              .formatted(name, advice));
    }
  }

  /** Schedulers give a queue's last name in some places, and its path from the root in others. */
  private static boolean isSame(String one, String other) {
    return one.equals(other) || one.endsWith("." + other) || other.endsWith("." + one);
  }

  private List<String> nameNodePages() {
    boolean https = "HTTPS_ONLY".equals(conf.get("dfs.http.policy"));
    return DFSUtilClient.getHaNnWebHdfsAddresses(conf, https ? "swebhdfs" : "webhdfs")
        .values()
        .stream()
        .flatMap(service -> service.values().stream())
        .map(
            address ->
                "%s://%s:%d/jmx?get=Hadoop:service=NameNode,name=NameNodeInfo::Version"
                    .formatted(
                        https ? "https" : "http", address.getHostString(), address.getPort()))
        .toList();
  }

  /** Tasks run on the cluster's own jars, and Hive 4 needs Hadoop 3's. */
  static String judge(String version) {
    return new Versions("Hadoop", 3, List.of("3.3")).judge(version);
  }

  /** Only a daemon's web page tells it. Builds need no such page, so none fails a check. */
  private String version(List<String> pages, String field) {
    // Hadoop's defaults name no host, and so not the daemon's.
    for (String page : pages.stream().filter(url -> !url.contains("//0.0.0.0:")).toList()) {
      URLConnectionFactory web =
          URLConnectionFactory.newDefaultURLConnectionFactory(
              VERSION_WAIT_MILLIS, VERSION_WAIT_MILLIS, conf);
      try {
        URLConnection connection =
            web.openConnection(new URL(page), UserGroupInformation.isSecurityEnabled());
        connection.setRequestProperty("Accept", "application/json");
        try (InputStream in = connection.getInputStream()) {
          String text = new ObjectMapper().readTree(in).findPath(field).asText();
          if (!text.isEmpty()) {
            return judge(text.replaceFirst(",.*", ""));
          }
        }
      } catch (IOException | AuthenticationException e) {
        LoggerFactory.getLogger(HadoopCheck.class).info("No version at {}", page, e);
      } finally {
        web.destroy();
      }
    }
    return "Version unknown, as its web page does not answer.";
  }
}
