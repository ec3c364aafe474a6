import { html } from "lit-html";
import { call, get, path } from "../../core/api.js";
import { count, counted, sentence } from "../../core/format.js";
import { ask, tell } from "../../ui/dialog.js";
import { badge, button, notice, when } from "../../ui/parts.js";

/** @import { Action } from "../../ui/work.js" */

/** @type {Record<string, { label: string, tone: string, symbol: string, code: number }>} */
export const STATUSES = {
  PENDING: { label: "Waiting", tone: "secondary", symbol: "circle", code: 1 },
  RUNNING: { label: "Running", tone: "primary", symbol: "play-circle-fill", code: 2 },
  ERROR: { label: "Failed", tone: "danger", symbol: "x-circle-fill", code: 8 },
  STOPPED: { label: "Paused", tone: "warning", symbol: "pause-circle-fill", code: 32 },
  FINISHED: { label: "Finished", tone: "success", symbol: "check-circle-fill", code: 4 },
  DISCARDED: { label: "Cancelled", tone: "secondary", symbol: "slash-circle", code: 16 },
};

/** @param {string} status */
export const lookOf = (status) => STATUSES[status] ?? { label: status, tone: "secondary", symbol: "circle" };

/** @param {Api.Job} job */
export const awaitsRetry = (job) => job.retry !== null && job.job_status === "PENDING";

/** @param {Api.Job} job */
export const statusBadge = (job) =>
  awaitsRetry(job)
    ? badge("Waiting to retry", "warning")
    : badge(lookOf(job.job_status).label, lookOf(job.job_status).tone);

/** @param {Api.Job} job */
export const titleOf = (job) => `${sentence(job.operation)} ${job.related_cube}`;

/** @param {Api.Job} job */
export const isActive = (job) => ["PENDING", "RUNNING"].includes(job.job_status);

/** @param {Api.Job} job */
export const isHalted = (job) => ["ERROR", "STOPPED"].includes(job.job_status);

/** @type {(label: string, percent: number, status: string) => Html} */
export const progressBar = (label, percent, status) => html`
  <div class="progress" role="progressbar" aria-label=${label} aria-valuenow=${Math.round(percent)}>
    <div class="progress-bar bg-${lookOf(status).tone}" style="width: ${percent}%"></div>
  </div>`;

/** @type {(job: Api.Job, action: Action, changed: () => Promise<void>, small?: boolean) => Content} */
export function steering(job, action, changed, small = false) {
  /** @param {string} verb */
  const send = (verb) => call("PUT", path`/jobs/${job.uuid}/${verb}`).then(changed);
  const cancel = () =>
    ask({
      title: "Cancel this job?",
      body: () =>
        `This stops the ${job.operation} of ${job.related_cube} for ${job.range}, and deletes its work so far. It cannot be resumed. Ready segments stay.`,
      destructive: true,
      confirm: ["Cancel job", () => send("cancel")],
    });
  const options = { small, disabled: action.busy };
  return [
    when(isActive(job) || isHalted(job), button("Cancel", cancel, { ...options, look: "danger" })),
    when(
      isActive(job),
      button("Pause", () => action.run(() => send("pause")), options),
    ),
    when(
      isHalted(job) || awaitsRetry(job),
      button(awaitsRetry(job) ? "Retry now" : "Resume", () => action.run(() => send("resume")), {
        ...options,
        look: small ? "plain" : "primary",
      }),
    ),
  ];
}

/**
 * Offers to cancel a cube's unfinished jobs together, if it has several.
 * @type {(cube: Api.Cube, changed: () => Promise<unknown>) => Content}
 */
export function cancelAll({ name, job_statuses }, changed) {
  // Those that the user saw, with any that these queue. None that someone else starts meanwhile.
  const jobs = Object.keys(job_statuses);
  const states = Map.groupBy(Object.values(job_statuses), (status) => lookOf(status).label.toLowerCase());
  const tally = [...states].map(([label, all]) => `${count(all.length)} ${label}`).join(", ");
  async function cancel() {
    /** @type {Api.Job[]} */
    const cancelled = await call("PUT", path`/cubes/${name}/cancel_jobs`, { jobs });
    /** @type {Api.Cube} */
    const cube = await get(path`/cubes/${name}`);
    await changed();
    const ids = new Set(cancelled.map(({ uuid }) => uuid));
    const published = new Set([...cube.segments, cube.undated_segment].map((each) => each?.last_build_job_id));
    /** @type {[string[], string][]} */
    const remarks = [
      [jobs.filter((id) => !ids.has(id)), "had finished first"],
      [[...ids].filter((id) => published.has(id)), "had published already, and what is published stays"],
      [Object.keys(cube.job_statuses), "came meanwhile, and will go on"],
    ];
    tell(
      `Cancelled ${counted(cancelled.length, "job")}.`,
      remarks.filter(([some]) => some.length).map(([some, what]) => `${counted(some.length, "job")} ${what}.`),
    );
  }
  const confirm = () =>
    ask({
      title: `Cancel ${counted(jobs.length, "job")} of ${name}?`,
      body: () =>
        `This stops them all (${tally}), with any job that they queue, and deletes their work so far. They cannot be resumed. Segments that are ready by then stay.`,
      destructive: true,
      confirm: ["Cancel jobs", cancel],
    });
  const offer = button("Cancel all", confirm, { small: true, look: "danger" });
  return when(
    jobs.length > 1,
    notice("info", `${name} has ${counted(jobs.length, "unfinished job")}: ${tally}.`, offer),
  );
}
