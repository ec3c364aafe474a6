package io.kylinmr.dist;

import java.util.List;

/**
 * One fault, at one moment of one step.
 *
 * @param work "BUILD" and an algorithm, {@link #MERGE} or {@link #CLEANUP}
 */
record InjectedFault(Fault fault, String work, String step, Moment moment) {
  static final String MERGE = "MERGE";
  static final String CLEANUP = "CLEANUP";

  enum Moment {
    /** The step has been recorded as running, and has done nothing yet. */
    START,
    /** The seed says when. */
    MIDDLE,
    /** One of the step's tasks runs on YARN. */
    TASK,
    /** Its work is done, and has not been recorded. */
    END
  }

  enum Fault {
    /** The server gets SIGKILL, and is started again. */
    KILL(Moment.MIDDLE, Moment.TASK, Moment.END),
    FULL_DISK(Moment.START, Moment.MIDDLE, Moment.END),
    /** The server gets SIGKILL, and another has to notice. */
    TAKEOVER(Moment.TASK, Moment.END),
    /** The server is frozen until another has its job, and then wakes. */
    STALL(Moment.START, Moment.TASK),
    KILL_TASK(Moment.TASK),
    /** A map attempt is frozen until Hadoop starts a second, and then both run. */
    DUPLICATE_TASK(Moment.TASK),
    REGIONSERVER(Moment.START, Moment.MIDDLE, Moment.TASK),
    NODEMANAGER(Moment.TASK),
    /** It stays down until the step has failed or ended. */
    METASTORE(Moment.START, Moment.MIDDLE, Moment.TASK);

    private final List<Moment> moments;

    Fault(Moment... moments) {
      this.moments = List.of(moments);
    }

    /** A cleanup is no job, so nobody takes it over or retries it. */
    List<InjectedFault> in(String work, String step) {
      return work.equals(CLEANUP) && (this == TAKEOVER || this == STALL || this == METASTORE)
          ? List.of()
          : moments.stream().map(moment -> new InjectedFault(this, work, step, moment)).toList();
    }
  }

  InjectedFault at(Moment other) {
    return new InjectedFault(fault, work, step, other);
  }

  @Override
  public String toString() {
    return fault + " " + work + " " + step + " " + moment;
  }
}
