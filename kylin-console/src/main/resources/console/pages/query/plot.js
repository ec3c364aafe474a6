import { html } from "lit-html";
import { count, counted } from "../../core/format.js";
import { isDark } from "../../core/theme.js";
import { COLOURS, chart } from "../../ui/chart.js";
import { bind, picker, selectField } from "../../ui/fields.js";
import { firstAxes, millisOf, scaleOf, seriesOf, shown } from "./axes.js";
import { byName, pie, toScale } from "./drawings.js";

/** @import { Axes } from "./axes.js" */
/** @import { Drawing } from "./drawings.js" */
/** @typedef {{ drawing?: Drawing, remarks: (string | false)[] }} Plot */

const MAX_POINTS = 2000;
const MAX_NAMED_BARS = 200;
const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });
/** @type {Record<string, "bar" | "line" | "pie">} */
const TYPES = { Bars: "bar", Lines: "line", Pie: "pie" };

/** @type {(answer: Api.Answer, axes: Axes) => Plot} */
function piePlot({ columnMetas, results }, { along, split, values: [position] }) {
  const slices = results.map((row, index) => ({
    name: [
      along ? shown(row[Number(along)] ?? null) : index + 1,
      ...split.map((at) => shown(row[Number(at)] ?? null)),
    ].join(" · "),
    value: Number(row[Number(position)] ?? 0),
  }));
  const label = columnMetas[Number(position)]?.label;
  return slices.every(({ value }) => value >= 0 && Number.isFinite(value)) && slices.some(({ value }) => value > 0)
    ? {
        drawing: pie(slices.filter(({ value }) => value > 0)),
        remarks: [`Each slice is its share of the sum of ${label}.`],
      }
    : { remarks: [`A pie needs shares of a whole, but ${label} has values below zero or none above. Choose Bars.`] };
}

/**
 * Times are always in order and to scale, as are numbers under a line. Names keep the order that the query asked for.
 * @type {(type: "bar" | "line", answer: Api.Answer, axes: Axes, isOrdered: boolean) => Plot}
 */
function axisPlot(type, answer, axes, isOrdered) {
  const labels = answer.columnMetas.map(({ label }) => label);
  const scale = scaleOf(answer, axes.along);
  const scaled = scale === "time" || (scale === "number" && type === "line");
  const placeOf = scale === "time" ? millisOf : Number;
  const keyed = answer.results.map((row) => {
    const key = row[Number(axes.along)] ?? null;
    return { row, key: shown(key), place: key === null || scale === "text" ? Number.NaN : placeOf(key) };
  });
  const placed = scaled ? keyed.filter(({ place }) => Number.isFinite(place)) : keyed;
  if (scaled || (axes.along && !isOrdered)) {
    placed.sort((one, other) => one.place - other.place || NAME_ORDER.compare(one.key, other.key));
  }
  const most = type === "bar" && !scaled ? MAX_NAMED_BARS : MAX_POINTS;
  const rows = placed.slice(0, most).map(({ row }) => row);
  const all = seriesOf(labels, rows, axes);
  const series = all.slice(0, COLOURS);
  const keys = rows.map((row, index) => (axes.along ? (row[Number(axes.along)] ?? null) : `${index + 1}`));
  const along = labels[Number(axes.along)];
  return {
    drawing: scaled ? toScale(type, series, scale === "time", placeOf) : byName(type, series, [...new Set(keys)]),
    remarks: [
      placed.length > most && `Only the first ${count(most)} rows are drawn.`,
      all.length > COLOURS && `Only the first ${COLOURS} of ${count(all.length)} series are drawn.`,
      placed.length < keyed.length && `Not drawn: ${counted(keyed.length - placed.length, "row")} with no ${along}.`,
      series.some(({ points }) => new Set(points.map(({ key }) => key)).size < points.length) &&
        `Several rows have the same ${along}. Split by the column that tells them apart.`,
    ],
  };
}

/**
 * An answer's chart, with the fields that choose its columns.
 * @type {(answer: Api.Answer, sql: string) => (view: string) => Html}
 */
export function plotOf(answer, sql) {
  /** @type {[string, string][]} */
  const columns = answer.columnMetas.map(({ label }, position) => [String(position), label]);
  const numbers = columns.filter((_, position) => answer.columnMetas[position]?.signed);
  /** @type {Axes | undefined} */
  let chosen;
  /** Every key that is typed redraws the page, and a plot goes through all rows. @type {Plot & { of: string }} */
  let last = { of: "", remarks: [] };

  /** @type {(type: "bar" | "line" | "pie", axes: Axes) => Plot} */
  function plot(type, axes) {
    if (!axes.values.length) {
      return { remarks: ["Choose the values to draw."] };
    }
    return type === "pie" ? piePlot(answer, axes) : axisPlot(type, answer, axes, /\border\s+by\b/i.test(sql));
  }

  return (view) => {
    if (!numbers.length || !answer.results.length) {
      return html`<span class="quiet">A chart needs rows, and a column of numbers.</span>`;
    }
    chosen ??= firstAxes(answer, sql);
    const axes = chosen;
    const type = TYPES[view] ?? "bar";
    const of = JSON.stringify([type, axes, isDark()]);
    last = last.of === of ? last : { of, ...plot(type, axes) };
    /** @param {string} along */
    const setAlong = (along) => Object.assign(axes, { along, split: axes.split.filter((each) => each !== along) });
    const { drawing, remarks } = last;
    return html`
      <div class="d-flex flex-wrap column-gap-4 row-gap-2">
        ${selectField(type === "pie" ? "Slices" : "Along", { value: axes.along, set: setAlong }, [...columns, ["", "Row number"]])}
        ${picker("Values", bind(axes, "values"), numbers)}
        ${picker(
          "Split by",
          bind(axes, "split"),
          columns.filter(([position]) => position !== axes.along),
        )}
      </div>
      ${drawing && chart(`A ${type} chart of the result`, drawing, drawing.option)}
      ${remarks.map((remark) => (remark ? html`<span class="quiet">${remark}</span>` : null))}`;
  };
}
