import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { call, get, path } from "../../core/api.js";
import { bytes, count, counted, moment, sentence } from "../../core/format.js";
import { may } from "../../core/session.js";
import { ask } from "../../ui/dialog.js";
import { checkbox } from "../../ui/fields.js";
import { badge, button, card, empty, link, list, notice, table, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { askToBuild, askToReplace, startJobs } from "./builds.js";
import { losses, readySegments } from "./facts.js";
import { timeline } from "./timeline.js";

/** @import { Span } from "./timeline.js" */
/** @typedef {Span & { segment?: Api.Segment, changes?: string[] }} Row */

const TONES = { ready: "success", stale: "warning", building: "primary", hole: "danger" };

/** @type {import("./cube.js").Tab} */
export function segmentsTab(place, changed) {
  const { project, name } = place;
  const operates = may("operate", project);
  /** @type {Set<string>} */
  const chosen = new Set();
  const action = new Action();
  /** @type {{ of: string, needs: Remote<Api.Needs>, holes: Remote<Api.Range[]> } | undefined} */
  let known;

  /**
   * Finding stale segments asks Hive, so it is done only when the segments change.
   * @param {Api.Cube} cube
   */
  function detailsOf(cube) {
    const of = cube.segments.map(({ uuid, status }) => uuid + status).join();
    if (known?.of !== of) {
      /** @type {<T>(what: string) => Remote<T>} */
      const read = (what) => new Remote(place, () => get(path`/cubes/${name}/${what}`));
      known = { of, needs: read("segments"), holes: read("holes") };
    }
    return known;
  }

  /** @type {(cube: Api.Cube, needs: Api.Needs | undefined, holes: Api.Range[]) => Row[]} */
  function rowsOf(cube, needs, holes) {
    /** @type {(segment: Api.Segment) => Row} */
    const ofSegment = (segment) => {
      const { uuid } = segment;
      if (segment.status === "NEW") {
        const watch = () => go(inProject(project, "jobs", segment.last_build_job_id));
        return { range: segment, segment, state: "building", press: operates ? watch : undefined };
      }
      const changes = needs?.segments.find((each) => each.uuid === uuid)?.stale ?? [];
      const choice = operates ? { chosen: chosen.has(uuid), press: () => chosen.delete(uuid) || chosen.add(uuid) } : {};
      return { range: segment, segment, changes, state: changes.length ? "stale" : "ready", ...choice };
    };
    /** @type {(range: Api.Range) => Row} */
    const ofHole = (range) => ({
      range,
      state: "hole",
      press: operates ? () => askToBuild(project, cube, range) : undefined,
    });
    return [...cube.segments.map(ofSegment), ...holes.map(ofHole)].sort(
      (one, other) => one.range.date_range_start - other.range.date_range_start,
    );
  }

  /** @type {(cube: Api.Cube, segments: Api.Segment[]) => void} */
  function askToDelete(cube, segments) {
    const remove = async () => {
      for (const { uuid } of segments.filter((segment) => chosen.has(segment.uuid))) {
        await call("DELETE", path`/cubes/${cube.name}/segs2/${uuid}?force=true`);
        chosen.delete(uuid);
      }
      await changed();
    };
    ask({
      title: `Delete ${counted(segments.length, "segment")}?`,
      body: () => [
        losses(segments),
        "Queries will miss those rows. History can roll this back for as long as the data is kept.",
      ],
      destructive: true,
      confirm: ["Delete", remove],
    });
  }

  /** @param {Api.Cube} cube */
  function toolbar(cube) {
    const segments = readySegments(cube).filter(({ uuid }) => chosen.has(uuid));
    const none = !segments.length;
    return [
      when(
        may("admin", project),
        button("Delete", () => askToDelete(cube, segments), { look: "danger", disabled: none }),
      ),
      button("Merge", () => askToReplace(project, cube, "MERGE", segments), { disabled: segments.length < 2 }),
      button("Refresh", () => askToReplace(project, cube, "REFRESH", segments), { disabled: none }),
    ];
  }

  /** @type {(cube: Api.Cube, number: number, state: string, label: string, verb: string) => Content} */
  function attention(cube, number, state, label, verb) {
    const mend = button(label, () => action.run(() => startJobs(project, cube, verb, {})), { small: true });
    return when(
      number,
      notice("warning", `${counted(number, "segment")} ${number === 1 ? "is" : "are"} ${state}.`, when(operates, mend)),
    );
  }

  /** @param {Row} row */
  function stateCell({ state, segment, changes = [], press }) {
    const job = segment && inProject(project, "jobs", segment.last_build_job_id);
    return html`
      <div class="chips">
        ${badge(sentence(state), TONES[state])}
        ${when(state === "building" && operates, link("Job", job ?? ""))}
        ${state === "hole" && press ? button("Fill", press, { small: true }) : null}
      </div>
      ${changes.map((change) => html`<div class="quiet">${change}</div>`)}`;
  }

  /** @type {(cell: (segment: Api.Segment) => string) => (row: Row) => Content} */
  const ifReady =
    (cell) =>
    ({ segment }) =>
      segment?.status === "READY" ? cell(segment) : null;

  /** @param {Row} row */
  const rangeCell = ({ range, chosen, press }) =>
    chosen === undefined || !press
      ? html`<span class=${operates ? "unchecked" : ""}>${range.range}</span>`
      : checkbox(range.range, { value: chosen, set: press });

  return (cube) => {
    if (!cube.segments.length) {
      return empty("hourglass", "No segments yet", "A cube answers queries once it has been built.");
    }
    const { needs, holes } = detailsOf(cube);
    const rows = rowsOf(cube, needs.value, holes.value ?? []);
    const outdated = needs.value?.segments.filter(({ definition }) => definition && definition !== "up_to_date") ?? [];
    const stale = rows.filter(({ state }) => state === "stale");
    const undated = cube.undated_segment?.input_records ?? 0;
    const listing = table(rows.toReversed(), [
      ["Range", rangeCell],
      ["State", stateCell],
      ["Built", ifReady((segment) => moment(segment.last_build_time))],
      ["Source rows", ifReady((segment) => count(segment.input_records)), "end"],
      ["Cells", ifReady((segment) => count(segment.cells ?? 0)), "end"],
      ["Size", ifReady((segment) => bytes(segment.size_bytes ?? 0)), "end"],
    ]);
    return [
      action.failure(),
      notice("danger", needs.error || holes.error),
      attention(cube, stale.length, "older than the source's rows", "Refresh stale", "refresh_stale"),
      attention(cube, outdated.length, "built by an earlier definition", "Optimize", "optimize"),
      card(
        "Segments",
        [
          timeline(rows, cube.partitionDateColumn !== null),
          listing,
          when(undated, html`<div>${counted(undated, "row")} without a date, in every total</div>`),
          when(needs.value?.notes.length, html`<div class="quiet">${list(needs.value?.notes ?? [])}</div>`),
        ],
        operates ? { lead: "Choose segments to act on them, or a hole to build it.", actions: toolbar(cube) } : {},
      ),
    ];
  };
}
