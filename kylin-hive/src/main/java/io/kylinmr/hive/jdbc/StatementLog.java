package io.kylinmr.hive.jdbc;

import io.kylinmr.job.StepContext;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shows a step the YARN applications that HiveServer2's log names. */
record StatementLog(StepContext context) implements Consumer<String> {
  private static final Pattern MAPREDUCE =
      Pattern.compile("Starting Job = job_(\\d+_\\d+), Tracking URL = (https?://\\S+)");
  private static final Pattern TEZ =
      Pattern.compile("Executing on YARN cluster with App id (application_\\d+_\\d+)");

  @Override
  public void accept(String line) {
    Matcher job = MAPREDUCE.matcher(line);
    Matcher dag = TEZ.matcher(line);
    if (job.find()) {
      context.info("mr_job_id", "job_" + job.group(1));
      context.info("yarn_application_id", "application_" + job.group(1));
      context.info("yarn_application_tracking_url", job.group(2));
      context.log("HiveServer2 runs application_%s: %s".formatted(job.group(1), job.group(2)));
    } else if (dag.find()) {
      context.info("yarn_application_id", dag.group(1));
      context.log("HiveServer2 runs " + dag.group(1));
    }
  }
}
