import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { get, path } from "../../core/api.js";
import { bytes, count, counted, moment, partitionTime, sentence } from "../../core/format.js";
import { may } from "../../core/session.js";
import { checkbox } from "../../ui/fields.js";
import { badge, button, card, empty, link, list, table, when } from "../../ui/parts.js";
import { worded } from "../../ui/wording.js";

import { attention } from "./attention.js";
import { askToBuild, askToMerge, askToRefresh, askToRefreshLookups } from "./builds.js";
import { askToChange } from "./change.js";
import { followSegments, hasTimes, holesOf, lastBefore, readySegments, startOf, workLabel } from "./facts.js";
import { offerToUndo } from "./history.js";
import { TONES, timeline } from "./timeline.js";

/** @import { Remote } from "../../ui/work.js" */
/** @import { Span } from "./timeline.js" */
/** @typedef {Span & { segment?: Api.Segment, notes: string[] }} Row */

/** Finding stale segments asks the source, so it is done seldom. */
const CHECK_PAUSE = () => 60_000;

/** @param {string} note */
const inDesignersWords = (note) =>
  note
    .replace("auto_merge_time_ranges", "lengths under “Merge into”")
    .replace("volatile_range", "span “Leave unmerged”");

/** @param {Api.Segment} segment */
function lostRows({ dropped_by_join = {}, messages }) {
  /** @type {[number: number, sentence: string][]} */
  const losses = Object.entries(dropped_by_join).map(([alias, rows]) => [
    rows,
    `The inner join to ${alias} dropped ${counted(rows, "row")} that had no match.`,
  ]);
  if (messages) {
    losses.push(
      [messages.bad, `${counted(messages.bad, "message")} could not be read.`],
      [messages.lost_offsets, `The topic had dropped ${counted(messages.lost_offsets, "offset")} of it.`],
    );
  }
  return losses.filter(([number]) => number > 0).map(([, text]) => text);
}

/** @param {Api.Segment} segment */
const builtCell = (segment) =>
  moment(segment.last_build_time)
    .split(", ")
    .map((part, line) => html`<div class="text-nowrap ${line ? "quiet" : ""}">${part}</div>`);

/**
 * Offsets do not say when a stream's rows are from.
 * @param {Api.Segment | undefined} segment
 */
const timesOf = (segment) =>
  segment?.messages && hasTimes(segment)
    ? html`<div class="quiet unchecked">${partitionTime(1000 * Math.floor(segment.date_range_start / 1000))} to ${lastBefore(segment.date_range_end)}</div>`
    : null;

/** @type {(cell: (segment: Api.Segment) => Content) => (row: Row) => Content} */
const ifReady =
  (cell) =>
  ({ segment }) =>
    segment?.status === "READY" ? cell(segment) : null;

/** @type {import("./cube.js").Tab} */
export function segmentsTab(place, changed) {
  const { project, name } = place;
  const operates = may("operate", project);
  /** @type {Set<string>} */
  const chosen = new Set();
  /** @type {(cube: Api.Cube) => Remote<Api.Needs>} */
  const needsOf = followSegments(place, () => get(path`/cubes/${name}/segments`), CHECK_PAUSE);

  const undoing = offerToUndo(place, changed);

  /** @type {(cube: Api.Cube, needs: Api.Needs | undefined) => Row[]} */
  function rowsOf(cube, needs) {
    const changes = new Map(needs?.segments.map(({ uuid, stale }) => [uuid, stale]));
    /** @type {(range: Api.Range, notes: string[], fill: () => void) => Row} */
    const hole = (range, notes, fill) => ({ range, state: "hole", notes, press: operates ? fill : undefined });
    /** @type {(segment: Api.Segment) => Row[]} */
    const ofSegment = (segment) => {
      const { uuid, last_build_job_id: job } = segment;
      if (segment.status === "NEW") {
        const state = /** @type {Span["state"]} */ (workLabel(cube.job_statuses[job] ?? "PENDING").toLowerCase());
        const press = operates ? () => go(inProject(project, "jobs", job)) : undefined;
        return [{ range: segment, segment, state, held: true, notes: [], press }];
      }
      const stale = changes.get(uuid) ?? [];
      const choice = operates ? { chosen: chosen.has(uuid), press: () => chosen.delete(uuid) || chosen.add(uuid) } : {};
      const merged = ["A merge closed over it, so only a refresh of that whole segment fills it."];
      return [
        {
          range: segment,
          segment,
          state: stale.length ? "stale" : "ready",
          notes: [...stale, ...lostRows(segment)],
          ...choice,
        },
        ...(segment.gaps ?? []).map((gap) => hole(gap, merged, () => askToRefresh(cube, [segment]))),
      ];
    };
    const between = holesOf(cube).map((range) => hole(range, [], () => askToBuild(cube, range)));
    return [...cube.segments.flatMap(ofSegment), ...between].sort(
      (one, other) => startOf(one.range) - startOf(other.range),
    );
  }

  /** @param {Api.Segment[]} segments */
  const askToDelete = (segments) =>
    askToChange(name, {
      title: `Delete ${counted(segments.length, "segment")}?`,
      request: () => ["delete_segments", { segments: segments.map(({ uuid }) => uuid), force: true }],
      aside: "Queries will miss those rows. One rollback in History brings them back, for as long as the data is kept.",
      destructive: true,
      confirm: [
        "Delete",
        (send) =>
          send()
            .then(() => chosen.clear())
            .then(changed),
      ],
    });

  /** @param {Api.Cube} cube */
  function toolbar(cube) {
    const segments = readySegments(cube).filter(({ uuid }) => chosen.has(uuid));
    const none = !segments.length;
    return [
      when(
        may("admin", project),
        button("Delete", () => askToDelete(segments), { look: "danger", disabled: none }),
      ),
      button("Merge", () => askToMerge(cube, segments), { disabled: segments.length < 2 }),
      button("Refresh", () => askToRefresh(cube, segments), { disabled: none }),
    ];
  }

  /** @param {Row} row */
  const stateCell = ({ state, held, segment, notes, press }) => html`
    <div class="chips">
      ${badge(sentence(state), TONES[state] ?? "secondary")}
      ${when(held && operates, link("Job", inProject(project, "jobs", segment?.last_build_job_id ?? "")))}
      ${state === "hole" && press ? button("Fill", press, { small: true }) : null}
    </div>
    ${notes.map((note) => html`<div class="quiet">${worded(note.replace(/\.?$/, "."))}</div>`)}`;

  /** @param {Row} row */
  const rangeCell = ({ range, chosen, press }) =>
    chosen === undefined || !press
      ? html`<span class=${operates ? "unchecked" : ""}>${range.range}</span>`
      : checkbox(range.range, { value: chosen, set: press });

  /** @type {(cube: Api.Cube, needs: Remote<Api.Needs>) => Content} */
  const lastCheck = (cube, needs) => html`
    ${when(needs.value?.notes.length, html`<div class="quiet">${list(needs.value?.notes.map(inDesignersWords) ?? [])}</div>`)}
    <div class="chips quiet">
      ${needs.busy ? "Comparing with the source…" : when(needs.value, `Compared with the source at ${needs.readAt}.`)}
      ${when(operates, [
        button("Check now", needs.reload, { small: true, disabled: needs.busy }),
        when(
          needs.value?.notes.some((note) => note.includes("`refresh-lookup ")),
          button("Refresh lookups", () => askToRefreshLookups(cube), { small: true }),
        ),
      ])}
    </div>`;

  return (cube) => {
    if (!cube.segments.length) {
      return [undoing(cube), empty("hourglass", "No segments yet", "A cube answers queries once it has been built.")];
    }
    const needs = needsOf(cube);
    const rows = rowsOf(cube, needs.value);
    const undated = cube.undated_segment?.input_records ?? 0;
    const listing = table(rows.toReversed(), [
      ["Range", (row) => [rangeCell(row), timesOf(row.segment)], "range"],
      ["State", stateCell],
      ["Built", ifReady(builtCell)],
      ["Source rows", ifReady((segment) => count(segment.input_records)), "end"],
      ["Cells", ifReady((segment) => count(segment.cells ?? 0)), "end"],
      ["Size", ifReady((segment) => bytes(segment.size_bytes ?? 0)), "end"],
    ]);
    return [
      when(needs.refusal, needs.failure()),
      needs.value && attention(cube, needs.value),
      card(
        "Segments",
        [
          timeline(rows, cube),
          listing,
          when(undated, html`<div>${counted(undated, "row")} without a date, in every total</div>`),
          lastCheck(cube, needs),
        ],
        operates ? { lead: "Choose segments to act on them, or a hole to build it.", actions: toolbar(cube) } : {},
      ),
    ];
  };
}
