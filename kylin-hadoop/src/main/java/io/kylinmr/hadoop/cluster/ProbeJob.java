package io.kylinmr.hadoop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.site.MissingCodecs;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.VersionInfo;

/**
 * Doctor's job of one task, which is launched as a build's are. Closing kills it.
 *
 * @param hadoop its root must be a folder that is only for doctor
 */
public record ProbeJob(ClusterHadoop hadoop, String name) implements Closeable {
  /** Says what the task found, or throws. */
  public String run(Map<String, String> overrides) throws IOException, InterruptedException {
    HadoopFolder folder = new HadoopFolder(hadoop.configuration(), hadoop.root()).child("job");
    try (Job job = Job.getInstance(hadoop.configuration(), name)) {
      Configuration conf = job.getConfiguration();
      overrides.forEach(conf::set);
      MissingCodecs.drop(conf);
      // A second attempt on another node would hide a bad one.
      conf.setInt(MRJobConfig.MR_AM_MAX_ATTEMPTS, 1);
      job.setMaxMapAttempts(1);
      conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, false);
      describe(job, folder);
      FileOutputFormat.setOutputPath(job, folder.child("output").path());
      hadoop.yarn().prepare(conf, List.of(name));
      job.submit();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
    Optional<String> failure = hadoop.yarn().submitted(name).await(progress -> {}).failure();
    if (failure.isPresent()) {
      throw new IOException(failure.get());
    }
    List<String> found = findings(folder);
    return "A task ran on %s, with Java %s. Its Hadoop: %s"
        .formatted(found.get(0), found.get(1), HadoopCheck.judge(found.get(2)));
  }

  /** Makes this the job of one task, on any engine. Its output must go to {@code folder}/output. */
  public static void describe(Job job, HadoopFolder folder) throws IOException {
    folder.write("line", "probe\n".getBytes(UTF_8));
    job.setMapperClass(Reporter.class);
    job.setNumReduceTasks(0);
    FileInputFormat.setInputPaths(job, folder.child("line").path());
    FileOutputFormat.setCompressOutput(job, false);
  }

  /** The task's node, its Java, and its Hadoop's version. */
  public static List<String> findings(HadoopFolder folder) throws IOException {
    return new String(folder.child("output").read("part-m-00000"), UTF_8).lines().toList();
  }

  @Override
  public void close() throws IOException {
    hadoop.yarn().kill(name);
  }

  static final class Reporter extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      for (String line :
          List.of(
              String.valueOf(System.getenv("NM_HOST")),
              System.getProperty("java.version") + " in " + System.getProperty("java.home"),
              VersionInfo.getVersion())) {
        context.write(new Text(line), NullWritable.get());
      }
    }
  }
}
