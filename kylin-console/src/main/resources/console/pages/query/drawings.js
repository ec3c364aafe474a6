import { count, DAY } from "../../core/format.js";
import { colour } from "../../core/theme.js";
import { COLOURS } from "../../ui/chart.js";
import { shown } from "./axes.js";

/** @import { EChartsOption } from "echarts" */
/** @import { Series } from "./axes.js" */
/** @typedef {{ height: number, option: EChartsOption }} Drawing */

const HEIGHT = 360;
const LONGEST_LABEL = 32;
const CHARACTER_WIDTH = 7.5;
/** How many characters fit side by side under the narrowest chart. */
const ACROSS = 80;

/**
 * Long names often differ only at their ends. The tooltip has them whole.
 * @param {string} label
 */
function shortened(label) {
  const letters = [...label];
  const half = LONGEST_LABEL / 2;
  return letters.length > LONGEST_LABEL
    ? `${letters.slice(0, half).join("")}…${letters.slice(1 - half).join("")}`
    : label;
}

/** @param {boolean} show */
const legend = (show) => ({
  show,
  type: /** @type {const} */ ("scroll"),
  formatter: shortened,
  textStyle: { color: colour("ink") },
  pageTextStyle: { color: colour("quiet") },
});

const keyAxis = () => ({
  axisTick: { show: false },
  axisLine: { onZero: false, lineStyle: { color: colour("faint") } },
});

const valueAxis = () => ({
  type: /** @type {const} */ ("value"),
  axisLabel: { color: colour("quiet"), hideOverlap: true },
  splitLine: { lineStyle: { color: colour("line") } },
});

/** @type {(all: Series[]) => EChartsOption} */
const frame = (all) => ({
  tooltip: { trigger: "axis" },
  legend: legend(all.length > 1),
  grid: { left: 24, right: 40, top: 36, bottom: 8, containLabel: true },
});

/**
 * Along an axis of times or numbers, on which gaps have their true width.
 * @type {(type: "bar" | "line", all: Series[], isTime: boolean, placeOf: (key: string) => number) => Drawing}
 */
export function toScale(type, all, isTime, placeOf) {
  const lines = all.map(({ points }) => points.map(({ key, value }) => [placeOf(key ?? ""), value ?? "-"]));
  const step = isTime ? DAY : 1;
  const whole = lines.flat().every(([place]) => Number(place) % step === 0);
  const common = { ...keyAxis(), minInterval: whole ? step : 0, splitLine: { show: false } };
  const axisLabel = { color: colour("quiet"), hideOverlap: true, padding: [0, 6], lineHeight: 15 };
  const time = whole ? "{yyyy}-{MM}-{dd}" : "{yyyy}-{MM}-{dd}\n{HH}:{mm}:{ss}";
  return {
    height: HEIGHT,
    option: {
      ...frame(all),
      useUTC: true,
      xAxis: isTime
        ? { ...common, type: "time", axisLabel: { ...axisLabel, formatter: time } }
        : {
            ...common,
            type: "value",
            min: "dataMin",
            max: "dataMax",
            axisLabel: { ...axisLabel, formatter: (/** @type {number} */ value) => String(value) },
          },
      yAxis: valueAxis(),
      series: all.map(({ name, points }, index) => ({
        type,
        name,
        data: lines[index],
        barMaxWidth: 40,
        barMinWidth: 1,
        // A point between two NULLs has no line to show it.
        showSymbol: points.length <= 60 || points.some(({ value }) => value === null),
      })),
    },
  };
}

/**
 * Along names, in the order of `keys`. Bars whose names do not fit side by side lie on their sides, so each is named.
 * @type {(type: "bar" | "line", all: Series[], keys: (string | null)[]) => Drawing}
 */
export function byName(type, all, keys) {
  const values = all.map(({ points }) => Map.groupBy(points, ({ key }) => key));
  // A key that a series has twice gets two places.
  const places = keys.flatMap((key) =>
    Array.from({ length: Math.max(...values.map((own) => own.get(key)?.length ?? 0)) }, (_, nth) => ({ key, nth })),
  );
  const labels = places.map(({ key }) => shown(key));
  const longest = Math.min(LONGEST_LABEL, Math.max(4, ...labels.map((label) => label.length)));
  const fits = (longest + 1) * labels.length <= ACROSS;
  const names = { ...keyAxis(), type: /** @type {const} */ ("category"), data: labels };
  const axisLabel = { color: colour("quiet"), formatter: shortened };
  const series = all.map(({ name }, index) => ({
    type,
    name,
    data: places.map(({ key, nth }) => values[index]?.get(key)?.[nth]?.value ?? "-"),
    barMaxWidth: 56,
  }));
  if (type === "line" || fits) {
    const xAxis = { ...names, axisLabel: { ...axisLabel, ...(fits ? { interval: 0 } : { rotate: 30 }) } };
    return { height: HEIGHT, option: { ...frame(all), xAxis, yAxis: valueAxis(), series } };
  }
  const width = longest * CHARACTER_WIDTH + 24;
  // Some letters are wider than that.
  const everyName = { ...axisLabel, interval: 0, width, overflow: "truncate" };
  return {
    height: 72 + places.length * (14 + 10 * all.length),
    option: {
      ...frame(all),
      grid: { left: width + 12, right: 40, top: all.length > 1 ? 56 : 28, bottom: 8 },
      xAxis: { ...valueAxis(), position: "top" },
      yAxis: { ...names, inverse: true, axisLabel: everyName },
      series,
    },
  };
}

/**
 * The largest slices, and one for all the others.
 * @type {(slices: { name: string, value: number }[]) => Drawing}
 */
export function pie(slices) {
  const data = slices.toSorted((one, other) => other.value - one.value);
  if (data.length > COLOURS) {
    const rest = data.splice(COLOURS - 1);
    data.push({ name: `${count(rest.length)} others`, value: rest.reduce((sum, { value }) => sum + value, 0) });
  }
  return {
    height: HEIGHT,
    option: {
      series: {
        type: "pie",
        data,
        radius: "72%",
        itemStyle: { borderColor: colour("surface"), borderWidth: 1 },
        label: {
          color: colour("ink"),
          lineHeight: 16,
          formatter: ({ name, percent }) => `${percent}% ${shortened(name)}`,
        },
      },
    },
  };
}
