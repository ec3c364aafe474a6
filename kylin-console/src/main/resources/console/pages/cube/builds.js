import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { partitionTime } from "../../core/format.js";
import { tell } from "../../ui/dialog.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { when } from "../../ui/parts.js";
import { jobEngineField } from "../engine.js";
import { askToChange } from "./change.js";
import { endOf, startOf } from "./facts.js";

/** @import { Change } from "./change.js" */
/** @typedef {Api.Job | Api.Job[] | null} Started */

/** @type {[string, string][]} */
const PIECES = [
  ["", "One"],
  ["1d", "One for each day"],
  ["1w", "One for each week"],
  ["1mo", "One for each month"],
  ["1y", "One for each year"],
];

const FORCE = "Even if rows are lost";
const AHEAD = "Even though it ends beyond tomorrow";
const MEANWHILE = "The cube goes on answering meanwhile.";

/**
 * Asks, starts jobs, and goes to them.
 * @type {(cube: Api.Cube, label: string, change: Omit<Change<Started>, "confirm">) => void}
 */
function askToStart({ name, project }, label, change) {
  /** @param {() => Promise<Started>} send */
  async function start(send) {
    const [first, ...more] = [(await send()) ?? []].flat();
    if (!first) {
      tell("Someone else has done it meanwhile.");
    } else if (more.length) {
      go(withSearch(inProject(project, "jobs"), { cube: name }));
    } else {
      go(inProject(project, "jobs", first.uuid));
    }
  }
  askToChange(name, { ...change, confirm: [label, start] });
}

/** @type {(cube: Api.Cube, hole?: Api.Range) => void} */
export const askToBuild = (cube, hole) => (cube.is_streaming ? askForMessages : askForTimes)(cube, hole);

/** @type {typeof askToBuild} */
function askForMessages(cube, hole) {
  const form = { force: false, settings: {}, ...(hole ? spanOf(cube, [hole]) : { ifNeeded: true }) };
  askToStart(cube, "Start build", {
    title: `Build ${cube.name}`,
    request: () => ["build", form],
    fields: () => [jobEngineField(form), checkbox(FORCE, bind(form, "force"))],
    aside: `It reads the messages ${hole ? "of this hole" : "that are new when it starts"}. Unless the box is ticked, it stops if the topic has dropped any of them.`,
    nothing: "The topic has no new messages, or a job is reading them already.",
  });
}

/** @type {typeof askToBuild} */
function askForTimes(cube, hole) {
  const next = Math.max(cube.partitionDateStart, ...cube.segments.map((segment) => segment.date_range_end));
  const form = {
    start: partitionTime(hole?.date_range_start ?? next),
    end: hole ? partitionTime(hole.date_range_end) : "today",
    every: "",
    settings: {},
    force: false,
  };
  let endsAhead = false;
  /**
   * The box was ticked for the range as it was.
   * @param {"start" | "end"} key
   */
  const bound = (key) => ({
    value: form[key],
    set(/** @type {string} */ text) {
      Object.assign(form, { [key]: text, force: false });
      endsAhead = false;
    },
  });
  /**
   * The server has one switch for two things, so the box names those that it would allow here.
   * @type {NonNullable<Change<Started>["fields"]>}
   */
  const forceBox = (tried) => {
    endsAhead ||= tried.refusal?.field === "force";
    const replaces = tried.value?.retired.length;
    const label = endsAhead ? `${AHEAD}${replaces ? ", and even if rows are lost" : ""}` : FORCE;
    return when(form.force || endsAhead || replaces, checkbox(label, bind(form, "force")));
  };
  /** @type {Change<Started>["fields"]} */
  const range = (tried) => html`
    <div class="fields">
      ${textField("From", bound("start"), { required: true, help: "Included, in UTC.", error: tried.errorAt("start") })}
      ${textField("Up to", bound("end"), { required: true, help: "Not included. Such as 2024-02-01.", error: tried.errorAt("end") })}
    </div>
    ${selectField("Segments", bind(form, "every"), PIECES, { error: tried.errorAt("every") })}`;
  const partitioned = cube.partitionDateColumn !== null;
  askToStart(cube, "Start build", {
    title: `Build ${cube.name}`,
    request: () => [
      form.every ? "backfill" : "build",
      partitioned ? form : { force: form.force, settings: form.settings },
    ],
    fields: (tried) => [
      partitioned ? range(tried) : "This cube has no partition column, so one segment takes all its rows.",
      jobEngineField(form),
      forceBox(tried),
    ],
    nothing: "All of that range is built, or is being built.",
  });
}

/** @type {(cube: Api.Cube, chosen: Api.Range[]) => object} */
function spanOf(cube, chosen) {
  const startTime = Math.min(...chosen.map(startOf));
  const endTime = Math.max(...chosen.map(endOf));
  if (cube.is_streaming) {
    return { start: String(startTime), end: String(endTime) };
  }
  return cube.partitionDateColumn ? { startTime, endTime } : {};
}

/** @type {(cube: Api.Cube, chosen: Api.Range[]) => void} */
export function askToRefresh(cube, chosen) {
  const form = { buildType: "REFRESH", force: false, ...spanOf(cube, chosen) };
  askToStart(cube, "Start refresh", {
    title: `Refresh ${cube.name}`,
    request: () => ["build", form],
    fields: () => checkbox(FORCE, bind(form, "force")),
    aside: `The rows are read from the source again. Unless the box is ticked, this stops if the source has lost ${cube.is_streaming ? "any of the messages" : "whole days, or half the rows"}. ${MEANWHILE}`,
  });
}

/** @type {(cube: Api.Cube, chosen: Api.Range[]) => void} */
export const askToMerge = (cube, chosen) =>
  askToStart(cube, "Start merge", {
    title: `Merge segments of ${cube.name}`,
    // Force only lets it cross a hole, of which the dry run warns.
    request: () => ["build", { buildType: "MERGE", force: true, ...spanOf(cube, chosen) }],
    aside: `The source is not read. ${MEANWHILE}`,
  });

/** @param {Api.Cube} cube */
export const askToRefreshStale = (cube) =>
  askToStart(cube, "Start refresh", {
    title: `Refresh what is stale in ${cube.name}`,
    request: () => ["refresh_stale", {}],
    aside: MEANWHILE,
    nothing: "No stale segment is left that is not being refreshed, apart from any whose rows the source has dropped.",
  });

/** @param {Api.Cube} cube */
export const askToRefreshLookups = (cube) =>
  askToStart(cube, "Start refresh", {
    title: `Refresh the lookups of ${cube.name}`,
    request: () => ["refresh_lookup", {}],
    aside: "Derived columns then have the new values in every segment.",
  });

/** @param {Api.Cube} cube */
export function askToOptimize(cube) {
  const form = { force: false };
  askToStart(cube, "Start optimizing", {
    title: `Bring ${cube.name} up to date`,
    request: () => ["optimize", form],
    fields: () => checkbox(FORCE, bind(form, "force")),
    aside: `The jobs run one after another, the newest segment first. ${MEANWHILE}`,
    nothing: "Every segment has the cube's present definition.",
  });
}
