package io.kylinmr.service.notice;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a job ended, as a webhook gets it.
 *
 * @param status SUCCEED, ERROR or DISCARDED, as {@code status_need_notify} spells them
 * @param text one line for people, with nothing of the source's data in it
 */
record Notice(
    String status,
    String project,
    String cube,
    String operation,
    String range,
    String job,
    String submitter,
    @Nullable String error,
    List<String> warnings,
    String text) {

  static Notice of(Job job) {
    JobRequest request = job.request();
    SegmentBuild build = SegmentBuild.from(request);
    String outcome =
        switch (job.status()) {
          case FINISHED -> "has finished";
          case DISCARDED -> "was cancelled";
          default -> "has failed";
        };
    return new Notice(
        job.status() == Status.FINISHED ? "SUCCEED" : job.status().name(),
        request.project(),
        request.subject(),
        build.kind().label(),
        build.extent().toString(),
        job.id(),
        request.submitter(),
        job.failure() == null ? null : job.failure().message(),
        job.warnings(),
        "Kylin MR: the %s of %s, %s, %s"
            .formatted(build.kind().label(), request.subject(), build.extent(), outcome));
  }
}
