export const DAY = 86_400_000;

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat("en");

/** @param {number} value */
export const count = (value) => WHOLE.format(value);

/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, size)) / 10));
  return `${SHORT.format(size / 1024 ** power)} ${["B", "KB", "MB", "GB", "TB", "PB"][power]}`;
}

/** @param {number} ratio */
export const percent = (ratio) => `${count(Math.round(100 * ratio))}%`;

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.floor(millis / 1000);
  if (seconds < 60) {
    return millis < 1000 ? `${Math.round(millis)} ms` : `${SHORT.format(millis / 1000)} s`;
  }
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * When something happened, in the user's zone.
 * @param {number} millis
 */
export const moment = (millis) => MOMENT.format(millis);

/** @param {number} millis */
export function ago(millis) {
  const minutes = Math.floor((Date.now() - millis) / 60_000);
  if (minutes < 60) {
    return minutes < 1 ? "just now" : RELATIVE.format(-minutes, "minute");
  }
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? RELATIVE.format(-hours, "hour") : RELATIVE.format(-Math.floor(hours / 24), "day");
}

/**
 * A partition time as the server reads it: in UTC, or as a raw number if no calendar has it.
 * @param {number} millis
 */
export function partitionTime(millis) {
  const time = new Date(millis);
  return time.getUTCFullYear() <= 9999 && millis % 1000 === 0
    ? time.toISOString().slice(0, 19).replace("T", " ").replace(" 00:00:00", "")
    : String(millis);
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

/** @param {Api.Table} table */
export const tableName = (table) => `${table.database}.${table.name}`;

/** @param {string} qualified */
export const lastPart = (qualified) => qualified.slice(qualified.lastIndexOf(".") + 1);
