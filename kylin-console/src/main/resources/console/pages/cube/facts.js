import { html } from "lit-html";
import { inProject, withSearch } from "../../core/address.js";
import { ago, count, DAY, partitionTime, percent } from "../../core/format.js";
import { may } from "../../core/session.js";
import { badge, list } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";
import { lookOf, STATUSES } from "../job/status.js";

const MAX_LISTED = 8;

/** @param {Api.Cube} cube */
export const readySegments = (cube) => cube.segments.filter((segment) => segment.status === "READY");

/** @type {<T>(items: T[], figure: (item: T) => number) => number} */
export const total = (items, figure) => items.reduce((sum, item) => sum + figure(item), 0);

/**
 * The ids of its unfinished jobs that have this status.
 * @type {(cube: Api.Cube, status: string) => string[]}
 */
export const jobsIn = (cube, status) => Object.keys(cube.job_statuses).filter((id) => cube.job_statuses[id] === status);

/**
 * The page of the one such job, or the list of them.
 * @type {(cube: Api.Cube, status: string) => string}
 */
export function addressOfJobs(cube, status) {
  const [first = "", ...more] = jobsIn(cube, status);
  return more.length
    ? withSearch(inProject(cube.project, "jobs"), { cube: cube.name, status: String(STATUSES[status]?.code) })
    : inProject(cube.project, "jobs", first);
}

/**
 * What a job of this status is called beside its cube or segment.
 * @param {string} status
 */
export const workLabel = (status) => (status === "RUNNING" ? "Building" : lookOf(status).label);

/** @param {Api.Cube} cube */
export function cubeBadges(cube) {
  if (cube.status === "UNREADABLE") {
    return badge("Unreadable", "danger");
  }
  const built = cube.status === "READY" ? badge("Ready", "success") : badge("Disabled", "warning");
  const shown = ["ERROR", "STOPPED", jobsIn(cube, "RUNNING").length ? "RUNNING" : "PENDING"];
  /** @param {string} status */
  const work = (status) => {
    const mark = badge(workLabel(status), lookOf(status).tone);
    return may("operate", cube.project) ? html`<a href=${addressOfJobs(cube, status)}>${mark}</a>` : mark;
  };
  return html`<span class="chips">
    ${readySegments(cube).length ? built : badge("Not built", "secondary")}
    ${shown.filter((status) => jobsIn(cube, status).length).map(work)}
  </span>`;
}

/** @param {Api.Cube} cube */
export const expansion = (cube) => (cube.input_records_size ? percent(cube.size_bytes / cube.input_records_size) : "–");

/**
 * The server gives a segment whose rows have no times the widest range there is.
 * @param {Api.Range} range
 */
export const hasTimes = (range) => Number.isSafeInteger(range.date_range_end);

/** @param {number} end */
export const lastBefore = (end) => partitionTime(end % DAY ? 1000 * Math.floor((end - 1) / 1000) : end - DAY);

/**
 * A stream's segments are laid out, and asked for, by their offsets.
 * @param {Api.Range} range
 */
export const startOf = (range) => range.source_offset_start ?? range.date_range_start;

/** @param {Api.Range} range */
export const endOf = (range) => range.source_offset_end ?? range.date_range_end;

/**
 * What lies between its segments, whether that was deleted or never built.
 * @type {(cube: Api.Cube) => Api.Range[]}
 */
export function holesOf(cube) {
  const holes = [];
  const inOrder = cube.segments.toSorted((one, other) => startOf(one) - startOf(other));
  let reached = Math.min(...inOrder.map(startOf));
  for (const segment of inOrder) {
    const [start, end] = [reached, startOf(segment)];
    if (start < end) {
      const range = cube.is_streaming
        ? `offsets [${start}, ${end})`
        : `[${partitionTime(start)}, ${partitionTime(end)})`;
      holes.push({ name: range, range, date_range_start: start, date_range_end: end });
    }
    reached = Math.max(reached, endOf(segment));
  }
  return holes;
}

/**
 * The last day or second that its data includes, and when that was built.
 * @type {(cube: Api.Cube) => [string, string]}
 */
export function freshness(cube) {
  const ready = readySegments(cube);
  if (!ready.length) {
    return ["–", ""];
  }
  const end = Math.max(...ready.filter(hasTimes).map((segment) => segment.date_range_end));
  const built = Math.max(...ready.map((segment) => segment.last_build_time));
  return [Number.isFinite(end) ? lastBefore(end) : "All time", `built ${ago(built)}`];
}

/**
 * A long list keeps its first and its last.
 * @param {Api.Range[]} ranges
 */
export function rangeList(ranges) {
  const all = ranges.map((each) => each.range);
  return list(all.length > MAX_LISTED ? all.toSpliced(3, all.length - 4, `${count(all.length - 4)} more`) : all);
}

/**
 * A read that is costly, and so is made again when the cube's ready segments change.
 * @template T
 * @param {Place} place
 * @param {() => Promise<T>} read
 * @param {() => number} [pause]
 * @returns {(cube: Api.Cube) => Remote<T>}
 */
export function followSegments(place, read, pause) {
  /** @type {Remote<T> | undefined} */
  let remote;
  let seen = "";
  return (cube) => {
    const now = [...readySegments(cube), cube.undated_segment].map((segment) => segment?.uuid).join();
    if (now !== seen) {
      remote?.reload();
    }
    seen = now;
    remote ??= new Remote(place, read, pause);
    return remote;
  };
}
