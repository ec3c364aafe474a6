import { html } from "lit-html";
import { inProject, moveToProject } from "../../core/address.js";
import { call, get, path } from "../../core/api.js";
import { bytes, count, duration, moment, sentence } from "../../core/format.js";
import { button, card, code, figures, heading, icon, link, notice, spinner, when } from "../../ui/parts.js";
import { worded } from "../../ui/wording.js";
import { Action, Remote } from "../../ui/work.js";
import { awaitsRetry, isActive, isHalted, lookOf, progressBar, statusBadge, steering, titleOf } from "./status.js";

/** @type {(entry: [string, string]) => [string, Content]} */
function counter([key, value]) {
  const label = sentence(key).replace("Yarn", "YARN").replace("Mr job", "MapReduce job");
  if (key.endsWith("_url") && /^https?:\/\//.test(value)) {
    return [label, html`<a href=${value} target="_blank" rel="noreferrer">Open ${icon("box-arrow-up-right")}</a>`];
  }
  const format = /(bytes|size)$/.test(key) ? bytes : count;
  return [label, /^\d{1,15}$/.test(value) ? format(Number(value)) : value];
}

/** @type {(step: Api.Step, longest: number, again: Content) => Html} */
function stepRow(step, longest, again) {
  const status = step.step_status;
  const { label, tone, symbol } = step.skipped
    ? { ...lookOf("PENDING"), label: "Skipped", symbol: "dash-circle" }
    : lookOf(status);
  const counters = Object.entries(step.info).map(counter);
  const bar =
    status === "RUNNING"
      ? progressBar(step.name, step.progress, status)
      : html`<div class="share" style="width: ${(100 * step.duration_ms) / longest}%"></div>`;
  return html`
    <details class="step" ?open=${status === "ERROR"}>
      <summary>
        <span class="text-${tone}" role="img" aria-label=${label}>${status === "RUNNING" ? spinner() : icon(symbol)}</span>
        <span class=${step.skipped || status === "PENDING" ? "quiet" : ""}>${step.name}</span>
        <span>${when(!step.skipped, bar)}</span>
        <span class="end quiet">${step.skipped ? "Skipped" : when(status !== "PENDING", duration(step.duration_ms))}</span>
        ${icon("chevron-down")}
      </summary>
      <div class="stack words">
        ${step.skipped}${when(counters.length, figures(counters))}
        ${step.output.length ? code(`Log of ${step.name}`, step.output.join("\n")) : html`<span class="quiet">No log.</span>`}
        ${again}
      </div>
    </details>`;
}

/** @type {Page} */
export function jobPage(place) {
  const { project, name } = place;
  /** @type {Remote<Api.Job>} */
  const remote = new Remote(
    place,
    () => get(path`/jobs/${name}`),
    (job) => (isActive(job) ? 700 : 5000),
  );
  const action = new Action();

  /** @param {Api.Job} job */
  function steps(job) {
    const longest = Math.max(1, ...job.steps.map((step) => step.duration_ms));
    /** @param {Api.Step} step */
    const again = (step) => {
      const rewind = () => call("PUT", path`/jobs/${name}/steps/${step.id}/rollback`).then(remote.reload);
      return when(
        isHalted(job) && step.step_status === "FINISHED",
        html`<div>${button("Run again from here when resumed", () => action.run(rewind), { small: true })}</div>`,
      );
    };
    return job.steps.length
      ? html`<div>${job.steps.map((step) => stepRow(step, longest, again(step)))}</div>`
      : html`<span class="quiet">The steps appear when the job starts.</span>`;
  }

  /** @param {Api.Job} job */
  function cause(job) {
    const step = job.steps.find((each) => each.step_status === "ERROR");
    return [
      when(
        job.job_status === "ERROR",
        notice("danger", [worded(job.error), step && html`<div class="mt-1 small">In the step “${step.name}”</div>`]),
      ),
      job.retry &&
        notice(
          "warning",
          `${awaitsRetry(job) ? `Waiting ${duration(job.retry.delay_ms)} for` : "This is"} retry ${job.retry.number}, after: ${job.retry.cause}`,
        ),
      job.reason && notice("info", `It was started because ${job.reason}.`),
      job.steps.map(
        ({ info }) =>
          info.retired_by_retention && notice("info", `Retention then retired ${info.retired_by_retention}.`),
      ),
      job.warnings.map((warning) => notice("warning", warning)),
    ];
  }

  /** @param {Api.Job} job */
  const page = (job) => [
    heading(titleOf(job), {
      up: ["Jobs", inProject(project, "jobs")],
      badge: statusBadge(job),
      actions: [
        steering(job, action, remote.reload),
        job.next_job && button("Next job", inProject(project, "jobs", job.next_job)),
        when(job.job_status === "FINISHED", button("Run a query", inProject(project, "query"), { look: "primary" })),
      ],
    }),
    cause(job),
    action.failure(),
    html`<div class="card words">
      ${figures([
        ["Cube", link(job.related_cube, inProject(project, "cubes", job.related_cube))],
        ["Range", job.range],
        ["Submitted", moment(job.submit_time), `by ${job.submitter}`],
        ["Duration", duration(job.duration_ms)],
      ])}
      ${progressBar("Progress", job.progress, job.job_status)}
    </div>`,
    card("Steps", steps(job)),
  ];
  return () => remote.show((job) => (moveToProject(place, job.projectName) ? null : page(job)));
}
