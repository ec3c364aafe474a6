package io.kylinmr.service.build;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Extends each job's last step, to queue the next merge or optimize job and to run cleanup. As part
 * of that step, both have happened when the job shows FINISHED, even after a crash.
 */
public record FollowUpPlanner(JobPlanner planner, Supplier<Services> services)
    implements JobPlanner {
  /** The key of the step's info that has the id of the job that this one queued. */
  public static final String NEXT_JOB = "next_job";

  private static final Logger LOG = LoggerFactory.getLogger(FollowUpPlanner.class);

  /** Supplied late, because these need the scheduler, and the scheduler needs its planner. */
  public record Services(Merges merges, Optimizations optimizations, CleanupScheduler cleanup) {}

  @Override
  public JobPlan plan(JobRequest request) throws IOException {
    JobPlan plan = planner.plan(request);
    List<Step> steps = new ArrayList<>(plan.steps());
    Step last = steps.remove(steps.size() - 1);
    steps.add(
        new Step(
            last.name(),
            context -> {
              last.action().run(context);
              queueNext(request, context);
              services.get().cleanup().runOnce(context::log);
            }));
    return new JobPlan(plan.fingerprint(), steps);
  }

  private void queueNext(JobRequest request, StepContext context) throws IOException {
    try {
      Optional<Job> next =
          SegmentBuild.from(request).kind() == Operation.Kind.OPTIMIZE
              ? services.get().optimizations().after(request)
              : Optional.empty();
      if (next.isEmpty()) {
        next = services.get().merges().autoMerge(request.subject());
      }
      next.ifPresent(job -> context.info(NEXT_JOB, job.id()));
    } catch (ConflictException | NotFoundException overtaken) {
      // Someone took the range or dropped the cube just now. This job's own work stands.
      LOG.info("Nothing follows job {}", request.id(), overtaken);
      context.log(String.valueOf(overtaken.getMessage()));
    }
  }

  @Override
  public void discard(JobRequest request) throws IOException {
    planner.discard(request);
  }

  @Override
  public void withdraw(JobRequest request) throws IOException {
    planner.withdraw(SegmentBuild.asIfAskedFor(request));
  }
}
