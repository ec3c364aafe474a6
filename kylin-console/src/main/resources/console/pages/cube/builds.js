import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { call, path } from "../../core/api.js";
import { counted, partitionTime } from "../../core/format.js";
import { ask, tell } from "../../ui/dialog.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { when } from "../../ui/parts.js";
import { rangeList } from "./facts.js";

/** @type {[string, string][]} */
const PIECES = [
  ["", "One"],
  ["1d", "One for each day"],
  ["1w", "One for each week"],
  ["1mo", "One for each month"],
  ["1y", "One for each year"],
];

/**
 * Starts jobs, and goes to them.
 * @type {(project: string, cube: Api.Cube, verb: string, body: object) => Promise<void>}
 */
export async function startJobs(project, cube, verb, body) {
  /** @type {Api.Job | Api.Job[] | null} */
  const answer = await call("PUT", path`/cubes/${cube.name}/${verb}`, body);
  const [first, ...more] = [answer ?? []].flat();
  if (first) {
    go(more.length ? inProject(project, "jobs") : inProject(project, "jobs", first.uuid));
  } else {
    tell("There is nothing to do.");
  }
}

/** @type {(project: string, cube: Api.Cube, hole?: Api.Range) => void} */
export function askToBuild(project, cube, hole) {
  const next = Math.max(cube.partitionDateStart, ...cube.segments.map((segment) => segment.date_range_end));
  const form = {
    start: partitionTime(hole?.date_range_start ?? next),
    end: hole ? partitionTime(hole.date_range_end) : "today",
    every: "",
  };
  const range = () => html`
    <div class="fields">
      ${textField("From", bind(form, "start"), { required: true, help: "Included, in UTC." })}
      ${textField("Up to", bind(form, "end"), { required: true, help: "Not included. Such as 2024-02-01." })}
    </div>
    ${selectField("Segments", bind(form, "every"), PIECES)}`;
  const partitioned = cube.partitionDateColumn !== null;
  ask({
    title: `Build ${cube.name}`,
    body: () => (partitioned ? range() : "This cube has no partition column, so one segment takes all its rows."),
    confirm: [
      "Start build",
      () => startJobs(project, cube, form.every ? "backfill" : "build", partitioned ? form : {}),
    ],
  });
}

/** @type {(project: string, cube: Api.Cube, buildType: "REFRESH" | "MERGE", chosen: Api.Segment[]) => void} */
export function askToReplace(project, cube, buildType, chosen) {
  const startTime = Math.min(...chosen.map((segment) => segment.date_range_start));
  const endTime = Math.max(...chosen.map((segment) => segment.date_range_end));
  const within = cube.segments.filter((each) => each.date_range_start >= startTime && each.date_range_end <= endTime);
  const form = { buildType, force: false, ...(cube.partitionDateColumn && { startTime, endTime }) };
  const merging = buildType === "MERGE";
  const hasGap = within.some((each, index) => index > 0 && within[index - 1]?.date_range_end !== each.date_range_start);
  ask({
    title: `${merging ? "Merge" : "Refresh"} ${counted(within.length, "segment")}`,
    body: () => [
      html`<div>One new segment, read from ${merging ? "the cube" : "Hive"}, replaces:${rangeList(within)}</div>`,
      "The cube goes on answering meanwhile.",
      merging
        ? when(hasGap, checkbox("Merge across the hole, which stays empty", bind(form, "force")))
        : checkbox("Even if Hive has lost whole days, or half the rows", bind(form, "force")),
    ],
    confirm: [merging ? "Start merge" : "Start refresh", () => startJobs(project, cube, "build", form)],
  });
}
