import { lastPart } from "../../core/format.js";
import { colour } from "../../core/theme.js";
import { chart } from "../../ui/chart.js";

const ROW_HEIGHT = 76;

/** @param {Api.Lookup} lookup */
const parentOf = (lookup) => lookup.join.foreign_key[0]?.split(".")[0] ?? "";

/**
 * The fact table in the middle, its joins to either side, and theirs further out.
 * @param {Api.Model} model
 */
export function star(model) {
  const fact = { name: model.fact_table_alias, remark: "fact table", x: 0, y: 0 };
  const nodes = [fact];
  const unplaced = new Set(model.lookups.filter((lookup) => lookup.table));
  /** @type {{ source: number, target: number, lineStyle: { type: "solid" | "dashed" } }[]} */
  const links = [];
  for (const [source, parent] of nodes.entries()) {
    // A join without keys hangs from the fact table until it has some.
    const children = [...unplaced].filter((lookup) => (parentOf(lookup) || fact.name) === parent.name);
    for (const [index, lookup] of children.entries()) {
      unplaced.delete(lookup);
      const { type, foreign_key } = lookup.join;
      links.push({ source, target: nodes.length, lineStyle: { type: type === "left" ? "dashed" : "solid" } });
      const x = parent.x + (Math.sign(parent.x) || (index % 2 ? -1 : 1));
      nodes.push({ name: lookup.alias, remark: `${type} on ${foreign_key.map(lastPart).join(", ") || "…"}`, x, y: 0 });
    }
  }
  const columns = Map.groupBy(nodes, (node) => node.x);
  for (const column of columns.values()) {
    for (const [index, node] of column.entries()) {
      node.y = (column.length - 1) / 2 - index;
    }
  }
  const rows = Math.max(1.5, ...[...columns.values()].map((column) => column.length));
  const width = columns.size > 3 ? 130 : 176;
  const joins = model.lookups.map((lookup) => lookup.alias).join(", ");
  return chart(`${fact.name}, joined to ${joins || "no table"}`, rows * ROW_HEIGHT, {
    tooltip: { show: false },
    grid: { left: 0, right: 0, top: 0, bottom: 0 },
    xAxis: { show: false, min: Math.min(...columns.keys()) - 0.5, max: Math.max(...columns.keys()) + 0.5 },
    yAxis: { show: false, min: -rows / 2, max: rows / 2 },
    series: {
      type: "graph",
      coordinateSystem: "cartesian2d",
      silent: true,
      symbol: "rect",
      symbolSize: [width, 54],
      lineStyle: { color: colour("quiet"), width: 1.5, opacity: 1 },
      links,
      data: nodes.map((node, index) => ({
        name: String(index),
        value: [node.x, node.y],
        itemStyle: { color: colour(node === fact ? "accent-fill" : "accent-wash") },
        label: {
          show: true,
          formatter: `{name|${node.name}}\n{remark|${node.remark}}`,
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
  });
}
