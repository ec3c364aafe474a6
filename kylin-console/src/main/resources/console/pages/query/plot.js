import { html } from "lit-html";
import { count } from "../../core/format.js";
import { colour } from "../../core/theme.js";
import { chart } from "../../ui/chart.js";
import { bind, picker, selectField } from "../../ui/fields.js";
import { when } from "../../ui/parts.js";

const MAX_POINTS = 2000;

/**
 * A chart of an answer, at first of one number by its first column.
 * @type {(answer: Api.Answer) => (type: "bar" | "line") => Html}
 */
export function plotOf({ columnMetas, results }) {
  /** @type {[string, string][]} */
  const columns = columnMetas.map(({ label }, position) => [String(position), label]);
  const numbers = columns.filter((_, position) => columnMetas[position]?.signed);
  const axes = {
    x: "0",
    y: numbers
      .filter(([position]) => position !== "0" || numbers.length === 1)
      .slice(0, 1)
      .map(([position]) => position),
  };
  const rows = results.slice(0, MAX_POINTS);
  /** @param {string} position */
  const values = (position) => rows.map((row) => row[Number(position)] ?? null);

  /** @param {"bar" | "line"} type */
  const drawing = (type) =>
    chart(
      `A ${type} chart of the result`,
      { height: 360 },
      {
        tooltip: { trigger: "axis" },
        legend: { show: axes.y.length > 1, textStyle: { color: colour("ink") } },
        grid: { left: 24, right: 24, top: 32, bottom: 8, containLabel: true },
        xAxis: {
          type: "category",
          data: values(axes.x).map((value) => value ?? "NULL"),
          axisLabel: { color: colour("quiet"), rotate: rows.length > 8 ? 40 : 0 },
          axisTick: { show: false },
          axisLine: { lineStyle: { color: colour("faint") } },
        },
        yAxis: {
          type: "value",
          axisLabel: { color: colour("quiet") },
          splitLine: { lineStyle: { color: colour("line") } },
        },
        series: axes.y.map((position) => ({
          type,
          name: columns[Number(position)]?.[1],
          data: values(position).map((value) => (value === null ? "-" : Number(value))),
          barMaxWidth: 56,
          showSymbol: rows.length <= 40,
        })),
      },
    );

  return (type) =>
    numbers.length
      ? html`
          <div class="d-flex gap-4">
            ${selectField("Along", bind(axes, "x"), columns)}${picker("Values", bind(axes, "y"), numbers)}
          </div>
          ${drawing(type)}
          ${when(results.length > MAX_POINTS, html`<span class="quiet">Only the first ${count(MAX_POINTS)} rows are drawn.</span>`)}`
      : html`<span class="quiet">A chart needs a column of numbers.</span>`;
}
