import { html } from "lit-html";
import { ago, bytes, counted, partitionTime, percent } from "../../core/format.js";
import { badge, list, when } from "../../ui/parts.js";

const MAX_LISTED = 8;

/** @param {Api.Cube} cube */
export const readySegments = (cube) => cube.segments.filter((segment) => segment.status === "READY");

/** @param {Api.Cube} cube */
export function cubeBadges(cube) {
  if (cube.status === "UNREADABLE") {
    return badge("Unreadable", "danger");
  }
  const idle = readySegments(cube).length ? badge("Disabled", "warning") : badge("Not built", "secondary");
  return html`<span class="chips">
    ${cube.status === "READY" ? badge("Ready", "success") : idle}
    ${when(cube.segments.length > readySegments(cube).length, badge("Building", "primary"))}
  </span>`;
}

/** @param {Api.Cube} cube */
export const expansion = (cube) => (cube.input_records_size ? percent(cube.size_bytes / cube.input_records_size) : "–");

/**
 * How far its data reaches, and when that was built.
 * @type {(cube: Api.Cube) => [string, string]}
 */
export function freshness(cube) {
  const ready = readySegments(cube);
  if (!ready.length) {
    return ["–", ""];
  }
  const end = Math.max(...ready.map((segment) => segment.date_range_end));
  const built = Math.max(...ready.map((segment) => segment.last_build_time));
  return [cube.partitionDateColumn ? partitionTime(end) : "All time", `built ${ago(built)}`];
}

/** @param {Api.Range[]} ranges */
export const rangeList = (ranges) =>
  list([
    ...ranges.slice(0, MAX_LISTED).map((each) => each.range),
    ...(ranges.length > MAX_LISTED ? [`and ${ranges.length - MAX_LISTED} more`] : []),
  ]);

/**
 * Says what an action would remove.
 * @param {Api.Segment[]} segments
 */
export function losses(segments) {
  /** @param {(segment: Api.Segment) => number} figure */
  const total = (figure) => segments.reduce((sum, segment) => sum + figure(segment), 0);
  const size = `${bytes(total((each) => each.size_bytes ?? 0))}, from ${counted(
    total((each) => each.input_records),
    "source row",
  )}`;
  return segments.length
    ? html`<div>This removes ${counted(segments.length, "segment")} (${size}):${rangeList(segments)}</div>`
    : "It has no segments.";
}
