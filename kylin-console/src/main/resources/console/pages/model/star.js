import { lastPart } from "../../core/format.js";
import { colour } from "../../core/theme.js";
import { chart } from "../../ui/chart.js";

const ROW_HEIGHT = 66;
const BOX_WIDTH = 164;

/** @typedef {{ name: string, remark: string, x: number, y: number, parent?: Box, dashed?: boolean }} Box */

/** @type {(text: string, length: number) => string} */
const cut = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/**
 * A star has its joins to either side of the fact table. A snowflake needs the width, so grows to the right.
 * @param {Api.Model} model
 */
function layOut(model) {
  /** @type {Box} */
  const fact = { name: model.fact_table_alias, remark: "fact table", x: 0, y: 0 };
  const unplaced = new Set(model.lookups.filter((lookup) => lookup.table));
  /** A join without keys hangs from the fact table until it has some. @param {string} alias */
  const takeJoinsOf = (alias) =>
    [...unplaced].filter(
      (lookup) => (lookup.join.foreign_key[0]?.split(".")[0] || fact.name) === alias && unplaced.delete(lookup),
    );
  const direct = takeJoinsOf(fact.name);
  const half = unplaced.size ? direct.length : Math.ceil(direct.length / 2);

  /** @type {(lookups: Api.Lookup[], step: number) => Box[]} */
  function side(lookups, step) {
    let rows = 0;
    /** @type {(lookup: Api.Lookup, parent: Box) => Box[]} */
    const place = ({ alias, join }, parent) => {
      const remark = `${join.type} on ${join.foreign_key.map(lastPart).join(", ") || "…"}`;
      const box = { name: alias, remark, x: parent.x + step, y: rows, parent, dashed: join.type === "left" };
      const further = takeJoinsOf(alias).flatMap((each) => place(each, box));
      rows = Math.max(rows, box.y + 1);
      return [box, ...further];
    };
    const boxes = lookups.flatMap((lookup) => place(lookup, fact));
    return boxes.map((box) => Object.assign(box, { y: (rows - 1) / 2 - box.y }));
  }
  return { fact, nodes: [fact, ...side(direct.slice(0, half), 1), ...side(direct.slice(half), -1)] };
}

/** @param {Api.Model} model */
export function star(model) {
  const { fact, nodes } = layOut(model);
  const columns = new Set(nodes.map((node) => node.x));
  const rows = Math.max(1.5, ...nodes.map((node) => 2 * node.y + 1));
  /** @type {import("echarts").LineSeriesOption[]} */
  const lines = nodes.map(({ x, y, parent = fact, dashed }) => ({
    type: "line",
    z: 1,
    silent: true,
    symbol: "none",
    lineStyle: { color: colour("quiet"), width: 1, type: dashed ? "dashed" : "solid" },
    // By the gutter between the columns, so as to cross no box.
    data: [
      [parent.x, parent.y],
      [(parent.x + x) / 2, parent.y],
      [(parent.x + x) / 2, y],
      [x, y],
    ],
  }));
  const joins = model.lookups.map((lookup) => lookup.alias).join(", ");
  return chart(
    `${fact.name}, joined to ${joins || "no table"}`,
    { height: rows * ROW_HEIGHT, leastWidth: columns.size * (BOX_WIDTH + 18) },
    {
      tooltip: { show: false },
      grid: { left: 0, right: 0, top: 0, bottom: 0 },
      xAxis: { show: false, min: Math.min(...columns) - 0.5, max: Math.max(...columns) + 0.5 },
      yAxis: { show: false, min: -rows / 2, max: rows / 2 },
      series: [
        ...lines,
        {
          type: "scatter",
          silent: true,
          symbol: "rect",
          symbolSize: [BOX_WIDTH, 48],
          data: nodes.map((node, index) => ({
            name: String(index),
            value: [node.x, node.y],
            itemStyle: { color: colour(node === fact ? "accent-fill" : "accent-wash"), opacity: 1 },
            label: {
              show: true,
              formatter: `{name|${cut(node.name, 20)}}\n{remark|${cut(node.remark, 26)}}`,
              rich: {
                name: {
                  fontWeight: 600,
                  fontSize: 12,
                  lineHeight: 20,
                  align: "center",
                  color: node === fact ? "#fff" : colour("ink"),
                },
                remark: { fontSize: 11, align: "center", color: node === fact ? "#fff" : colour("quiet") },
              },
            },
          })),
        },
      ],
    },
  );
}
