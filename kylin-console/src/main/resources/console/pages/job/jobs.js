import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { get, path } from "../../core/api.js";
import { duration } from "../../core/format.js";
import { selectField } from "../../ui/fields.js";
import { PAGE_LIMIT, pagedTable, whenAndWho } from "../../ui/paging.js";
import { button, empty, heading, link, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { isActive, progressBar, STATUSES, statusBadge, steering, titleOf } from "./status.js";

/** @type {Page} */
export function jobsPage(place) {
  const { project, search } = place;
  const status = search.get("status") ?? "";
  const offset = Number(search.get("offset"));
  /** @type {Remote<Api.Job[]>} */
  const jobs = new Remote(
    place,
    () => get(path`/jobs?projectName=${project}&timeFilter=5&status=${status}&offset=${offset}&limit=${PAGE_LIMIT}`),
    (all) => (all.some(isActive) ? 1000 : 5000),
  );
  const action = new Action();
  /** @type {(status: string, offset: number) => string} */
  const address = (status, offset) => withSearch(inProject(project, "jobs"), { status, offset: String(offset) });
  /** @type {[string, string][]} */
  const statuses = Object.values(STATUSES).map(({ code, label }) => [String(code), label]);

  /** @param {Api.Job} job */
  const name = (job) => html`
    ${link(titleOf(job), inProject(project, "jobs", job.uuid))}
    <div class="quiet">${job.range}</div>
    ${when(job.job_status === "ERROR", html`<div class="cause text-danger-emphasis">${job.error}</div>`)}`;

  /** @param {Api.Job[]} all */
  const listing = (all) =>
    pagedTable(all, offset, (from) => address(status, from), [
      ["Job", name],
      [
        "Status",
        (job) => [statusBadge(job), when(isActive(job), progressBar(titleOf(job), job.progress, job.job_status))],
      ],
      ["Submitted", (job) => whenAndWho(job.submit_time, job.submitter)],
      ["Duration", (job) => (job.duration_ms ? duration(job.duration_ms) : "–"), "end"],
      [
        "Actions",
        (job) => html`<div class="actions">${steering(job, action, jobs.reload, true)}</div>`,
        "hidden-title",
      ],
    ]);

  return () => [
    heading("Jobs", {
      lead: "Builds, refreshes and merges, the newest first.",
      actions: selectField(
        "Status",
        { value: status, set: (code) => go(address(code, 0)) },
        [["", "Any status"], ...statuses],
        { bare: true },
      ),
    }),
    action.failure(),
    jobs.show((all) =>
      all.length
        ? listing(all)
        : empty(
            "activity",
            status ? "No such jobs" : "No jobs yet",
            "A job starts when you build a cube.",
            button("Go to Cubes", inProject(project, "cubes")),
          ),
    ),
  ];
}
