/**
 * Which columns a chart draws, by their positions.
 * @typedef {object} Axes
 * @property {string} along empty for the rows' own order
 * @property {string[]} split each combination of their values gets a series
 * @property {string[]} values
 *
 * @typedef {{ name: string, points: { key: string | null, value: number | null }[] }} Series
 */

/** Dates and times, whatever their column's type, and months and days as Hive's partitions often have them. */
const TIME = /^(\d{4})-(\d\d)(?:-(\d\d)(?: (\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?)?$|^((?:19|20)\d\d)(\d\d)(\d\d)$/;
const GROUP_BY = /^.*\bgroup\s+by\b(.*?)(?:\b(?:having|order|limit)\b|$)/is;

/**
 * In UTC, since values never shift with a zone. NaN for anything but a time.
 * @param {string} text
 */
export function millisOf(text) {
  const [year, month, day = "01", time = "00:00"] = TIME.exec(text)?.slice(1).filter(Boolean) ?? [];
  return year ? Date.parse(`${year}-${month}-${day}T${time}Z`) : Number.NaN;
}

/** @type {(answer: Api.Answer, position: string) => "time" | "number" | "text"} */
export function scaleOf({ columnMetas, results }, position) {
  const values = position ? results.map((row) => row[Number(position)] ?? null).filter((value) => value !== null) : [];
  if (values.length && values.every((value) => !Number.isNaN(millisOf(value)))) {
    return "time";
  }
  return position && columnMetas[Number(position)]?.signed ? "number" : "text";
}

/**
 * The first number that is no key, along a time or else the first key, split by the keys that tell its rows apart.
 * @type {(answer: Api.Answer, sql: string) => Axes}
 */
export function firstAxes(answer, sql) {
  const { columnMetas, results } = answer;
  const positions = columnMetas.map((_, position) => String(position));
  // A number, such as a year, is a key if GROUP BY has its name or its place.
  const groupBy = GROUP_BY.exec(sql)?.[1]?.toUpperCase() ?? "";
  const [words, items] = [groupBy.split(/[^\p{L}\p{N}_]+/u), groupBy.split(/[,;]/).map((item) => item.trim())];
  const isKey = columnMetas.map(
    ({ label, signed }, position) =>
      !signed || words.includes(label.toUpperCase()) || items.includes(`${position + 1}`),
  );
  let keys = positions.filter((position) => isKey[Number(position)]);
  if (!keys.length && positions.length > 1 && results.length > 1) {
    keys = ["0"];
  }
  const numbers = positions.filter((position) => columnMetas[Number(position)]?.signed);
  const value = numbers.find((position) => !keys.includes(position)) ?? numbers.at(-1) ?? "";
  keys = keys.filter((position) => position !== value);
  const along = keys.find((position) => scaleOf(answer, position) === "time") ?? keys[0] ?? "";

  /** @param {string[]} some */
  const combinations = (some) => new Set(results.map((row) => JSON.stringify(some.map((at) => row[Number(at)])))).size;
  const chosen = [along];
  for (const key of keys.filter((position) => position !== along)) {
    if (combinations([...chosen, key]) > combinations(chosen)) {
      chosen.push(key);
    }
  }
  return { along, split: chosen.slice(1), values: [value] };
}

/**
 * Each row is a point of its own: values such as averages cannot be added up.
 * @type {(labels: string[], rows: Api.Row[], axes: Axes) => Series[]}
 */
export function seriesOf(labels, rows, { along, split, values }) {
  const parts = Map.groupBy(
    rows.map((row, index) => ({ row, key: along ? (row[Number(along)] ?? null) : `${index + 1}` })),
    ({ row }) => JSON.stringify(split.map((position) => row[Number(position)])),
  );
  return [...parts].flatMap(([part, members]) =>
    values.map((position) => ({
      name: [
        ...JSON.parse(part).map(shown),
        ...(values.length > 1 || !split.length ? [labels[Number(position)]] : []),
      ].join(" · "),
      points: members.map(({ row, key }) => {
        const value = Number(row[Number(position)] ?? Number.NaN);
        return { key, value: Number.isFinite(value) ? value : null };
      }),
    })),
  );
}

/** @param {string | null} value */
export const shown = (value) => (value === "" ? "(empty)" : (value ?? "NULL"));
