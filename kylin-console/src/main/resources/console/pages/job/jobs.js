import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { cubesOf, get, path } from "../../core/api.js";
import { duration } from "../../core/format.js";
import { selectField } from "../../ui/fields.js";
import { PAGE_LIMIT, pagedTable, whenAndWho } from "../../ui/paging.js";
import { button, empty, heading, link, when } from "../../ui/parts.js";
import { worded } from "../../ui/wording.js";
import { Action, LIVE, Remote } from "../../ui/work.js";
import { cancelAll, isActive, progressBar, STATUSES, statusBadge, steering, titleOf } from "./status.js";

/** @type {Page} */
export function jobsPage(place) {
  const { project, search } = place;
  const status = search.get("status") ?? "";
  const cube = search.get("cube") ?? "";
  const offset = Number(search.get("offset"));
  /** @type {Remote<Api.Job[]>} */
  const jobs = new Remote(
    place,
    () =>
      get(
        path`/jobs?projectName=${project}&cubeName=${cube}&timeFilter=5&status=${status}&offset=${offset}&limit=${PAGE_LIMIT}`,
      ),
    (all) => (all.some(isActive) ? 1000 : 5000),
  );
  const cubes = new Remote(
    place,
    () => cubesOf(project),
    () => (jobs.value?.some(isActive) ? 2000 : LIVE()),
  );
  const reload = () => jobs.reload().then(cubes.reload);
  const action = new Action();
  /** @param {Record<string, string>} changed */
  const address = (changed) => withSearch(inProject(project, "jobs"), { cube, status, ...changed });
  /** @type {[string, string][]} */
  const statuses = Object.values(STATUSES).map(({ code, label }) => [String(code), label]);

  /** @param {Api.Job} job */
  const name = (job) => html`
    ${link(titleOf(job), inProject(project, "jobs", job.uuid))}
    <div class="quiet">${job.range}</div>
    ${when(job.job_status === "ERROR", html`<div class="cause text-danger-emphasis">${worded(job.error)}</div>`)}
    ${when(job.warnings.length, html`<div class="cause text-warning-emphasis">${worded(job.warnings.join(" "))}</div>`)}`;

  /** @param {Api.Job[]} all */
  const listing = (all) =>
    pagedTable(all, offset, (from) => address({ offset: String(from) }), [
      ["Job", name, "name"],
      [
        "Status",
        (job) => [statusBadge(job), when(isActive(job), progressBar(titleOf(job), job.progress, job.job_status))],
      ],
      ["Submitted", (job) => whenAndWho(job.submit_time, job.submitter)],
      ["Duration", (job) => (job.duration_ms ? duration(job.duration_ms) : "–"), "end"],
      ["Actions", (job) => html`<div class="actions">${steering(job, action, reload, true)}</div>`, "hidden-title"],
    ]);

  return () => [
    heading("Jobs", {
      lead: "Builds, refreshes and merges, the newest first.",
      actions: [
        selectField(
          "Cube",
          { value: cube, set: (cube) => go(address({ cube })) },
          [["", "Any cube"], ...(cubes.value ?? []).map((each) => each.name)],
          { bare: true },
        ),
        selectField(
          "Status",
          { value: status, set: (status) => go(address({ status })) },
          [["", "Any status"], ...statuses],
          { bare: true },
        ),
      ],
    }),
    action.failure(),
    cubes.value?.map((each) => when(!cube || each.name === cube, cancelAll(each, reload))),
    jobs.show((all) =>
      all.length
        ? listing(all)
        : empty(
            "activity",
            status || cube ? "No such jobs" : "No jobs yet",
            "A job starts when you build a cube.",
            button("Go to Cubes", inProject(project, "cubes")),
          ),
    ),
  ];
}
