import { html } from "lit-html";
import { count, partitionTime, sentence } from "../../core/format.js";
import { endOf, startOf } from "./facts.js";

/**
 * @typedef {object} Span
 * @property {Api.Range} range
 * @property {keyof typeof TONES} state
 * @property {boolean} [held] whether it is a job's
 * @property {boolean} [chosen] absent where it cannot be chosen
 * @property {() => unknown} [press]
 */

export const TONES = {
  ready: "success",
  stale: "warning",
  building: "primary",
  waiting: "secondary",
  paused: "warning",
  failed: "danger",
  hole: "danger",
};

/**
 * Ranges to scale. A refresh or a merge lies below what it will replace.
 * @type {(spans: Span[], cube: Api.Cube) => Html}
 */
export function timeline(spans, cube) {
  const start = Math.min(...spans.map(({ range }) => startOf(range)));
  const end = Math.max(...spans.map(({ range }) => endOf(range)));
  /** @param {number} place */
  const tick = (place) =>
    cube.is_streaming ? `Offset ${count(place)}` : cube.partitionDateColumn && partitionTime(place);
  /** @param {number} length */
  const share = (length) => (100 * length) / (end - start);
  /** @param {Span} span */
  const block = ({ range, state, chosen, press }) => {
    const label = `${sentence(state)}: ${range.range}`;
    const style = `left: ${share(startOf(range) - start)}%; width: ${share(endOf(range) - startOf(range))}%`;
    return html`
      <button type="button" class="span is-${state}" style=${style} title=${label}
        aria-label=${label} aria-pressed=${chosen ?? "undefined"} ?disabled=${!press} @click=${press}>
        <span>${tick(startOf(range)) ?? "All time"}</span>
      </button>`;
  };
  const settled = spans.filter(({ held }) => !held).map(({ range }) => range);
  /** @param {Span} span */
  const replaces = ({ held, range }) =>
    held && settled.some((other) => startOf(other) < endOf(range) && startOf(range) < endOf(other));
  const lanes = [spans.filter((span) => !replaces(span)), spans.filter(replaces)];
  const states = Object.keys(TONES).filter((state) => spans.some((span) => span.state === state));
  return html`
    <div class="timeline" role="group" aria-label="Timeline">
      ${lanes.filter((lane) => lane.length).map((lane) => html`<div class="lane">${lane.map(block)}</div>`)}
      <div class="axis quiet">
        <span>${tick(start)}</span>
        <span class="legend">${states.map((state) => html`<span><i class="is-${state}"></i>${sentence(state)}</span>`)}</span>
        <span>${tick(end)}</span>
      </div>
    </div>`;
}
