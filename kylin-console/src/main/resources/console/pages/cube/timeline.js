import { html } from "lit-html";
import { partitionTime, sentence } from "../../core/format.js";

/**
 * @typedef {object} Span
 * @property {Api.Range} range
 * @property {"ready" | "stale" | "building" | "hole"} state
 * @property {boolean} [chosen] absent where it cannot be chosen
 * @property {() => unknown} [press]
 */

const STATES = ["ready", "stale", "building", "hole"];

/**
 * Ranges to scale. A refresh or a merge lies below what it will replace.
 * @type {(spans: Span[], partitioned: boolean) => Html}
 */
export function timeline(spans, partitioned) {
  const start = Math.min(...spans.map(({ range }) => range.date_range_start));
  const end = Math.max(...spans.map(({ range }) => range.date_range_end));
  /** @param {number} length */
  const share = (length) => (100 * length) / (end - start);
  /** @param {Span} span */
  const block = ({ range, state, chosen, press }) => {
    const label = `${sentence(state)}: ${range.range}`;
    const left = share(range.date_range_start - start);
    const width = share(range.date_range_end - range.date_range_start);
    return html`
      <button type="button" class="span ${state}" style="left: ${left}%; width: ${width}%" title=${label}
        aria-label=${label} aria-pressed=${chosen ?? "undefined"} ?disabled=${!press} @click=${press}>
        <span>${partitioned ? partitionTime(range.date_range_start) : "All time"}</span>
      </button>`;
  };
  const settled = spans.filter(({ state }) => state !== "building");
  /** @param {Span} span */
  const replaces = ({ state, range }) =>
    state === "building" &&
    settled.some(
      (other) =>
        other.range.date_range_start < range.date_range_end && range.date_range_start < other.range.date_range_end,
    );
  const lanes = [spans.filter((span) => !replaces(span)), spans.filter(replaces)];
  return html`
    <div class="timeline" role="group" aria-label="Timeline">
      ${lanes.filter((lane) => lane.length).map((lane) => html`<div class="lane">${lane.map(block)}</div>`)}
      <div class="axis quiet">
        <span>${partitioned ? partitionTime(start) : null}</span>
        <span class="legend">${STATES.map((state) => html`<span><i class=${state}></i>${sentence(state)}</span>`)}</span>
        <span>${partitioned ? partitionTime(end) : null}</span>
      </div>
    </div>`;
}
