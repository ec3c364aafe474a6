import { html } from "lit-html";
import { call, path } from "../../core/api.js";
import { bytes, counted } from "../../core/format.js";
import { ask } from "../../ui/dialog.js";
import { notice, when } from "../../ui/parts.js";
import { DryRun } from "../../ui/work.js";
import { rangeList, total } from "./facts.js";

const MANY_JOBS = 50;

/**
 * @template T
 * @typedef {object} Change
 * @property {string} title
 * @property {() => [verb: string, body?: object]} request without a verb, it deletes the cube
 * @property {(tried: DryRun<Api.DryRun>) => Content} [fields]
 * @property {Content} [aside] what holds whatever the server says
 * @property {string} [nothing] why it may have no effect; there is then nothing to confirm
 * @property {[label: string, work: (send: () => Promise<T>) => Promise<unknown>]} confirm
 * @property {boolean} [destructive]
 */

/** @type {(verb: string, segments: Api.Segment[]) => Content} */
function segmentList(verb, segments) {
  const size = bytes(total(segments, (each) => each.size_bytes ?? 0));
  const rows = total(segments, (each) => each.input_records);
  const text = `${verb} ${counted(segments.length, "segment")} (${size}, from ${counted(rows, "source row")}):`;
  return when(segments.length, html`<div>${text}${rangeList(segments)}</div>`);
}

/** @param {Api.DryRun} found */
const consequences = ({ jobs, retired, restored, notes }) => [
  when(jobs.length, html`<div>This starts ${counted(jobs.length, "job")}:${rangeList(jobs)}</div>`),
  when(
    jobs.length > MANY_JOBS,
    notice("warning", "So many jobs take a long time. Fewer, longer segments are quicker to build."),
  ),
  segmentList(jobs.length ? "That replaces" : "This removes", retired),
  segmentList("This brings back", restored),
  notes.map((note) => notice("warning", note)),
];

/**
 * Shows the server's own dry run of a change to a cube, and only then lets the user make it.
 * @template T
 * @param {string} cube
 * @param {Change<T>} change
 */
export function askToChange(cube, { title, request, fields, aside, nothing, confirm, destructive }) {
  /** @type {<A>(dryRun: boolean) => Promise<A>} */
  const send = (dryRun) => {
    const [verb, body] = request();
    const route = verb ? path`/cubes/${cube}/${verb}` : path`/cubes/${cube}`;
    return call(verb ? "PUT" : "DELETE", `${route}?dryRun=${dryRun}`, body);
  };
  /** @type {DryRun<Api.DryRun>} */
  const tried = new DryRun(request, () => send(true));
  /** @param {Api.DryRun} found */
  const isIdle = (found) => nothing !== undefined && !found.jobs.length && !found.retired.length;
  ask({
    title,
    body: () => [
      fields?.(tried),
      tried.show((found) => (isIdle(found) ? notice("info", nothing) : [consequences(found), aside])),
    ],
    destructive,
    ready: () => tried.value !== undefined && !isIdle(tried.value),
    confirm: [confirm[0], () => confirm[1](() => send(false))],
    closed: () => tried.stop(),
  });
}
