import { html } from "lit-html";
import { rememberSearch } from "../../core/address.js";
import { get, path } from "../../core/api.js";
import { bytes, count, counted, lastPart } from "../../core/format.js";
import { colour } from "../../core/theme.js";
import { chart } from "../../ui/chart.js";
import { selectField, switcher } from "../../ui/fields.js";
import { grid } from "../../ui/grid.js";
import { card, empty } from "../../ui/parts.js";
import { followSegments } from "./facts.js";

/** @typedef {Api.Cuboid & { columns: string[], hits: number }} Cuboid */
/** @typedef {{ name: string, value: number, symbolSize: number, itemStyle: object, children: TreeNode[] }} TreeNode */

const MAX_DRAWN = 60;
const COLUMNS = ["Id", "Rows", "Bytes", "Hits", "Dimensions"].map((label, index) => ({
  label,
  numeric: index < 4,
}));

/**
 * An id has a bit for each column of the row key, the first column highest.
 * @type {(id: Api.CuboidId, rowKey: string[]) => string[]}
 */
export const columnsOf = (id, rowKey) =>
  rowKey.filter((_, index) => (BigInt(id) >> BigInt(rowKey.length - 1 - index)) & 1n);

/** @param {string[]} columns */
const keyOf = (columns) => columns.toSorted().join();

/** @type {(statistics: Api.Statistics, hits: Api.Hits[]) => Cuboid[]} */
function cuboidsOf({ dimensions, cuboids }, hits) {
  // Statistics name a column DB.TABLE.COLUMN, with ALIAS: before it if there is one.
  const rowKey = dimensions.map(({ name }) => name.replace(/^(\w+):.*(\.[^.]+)$|^\w+\.(.*)$/, "$1$2$3"));
  const read = new Map(hits.map((each) => [keyOf(each.dimensions), each.hits]));
  return cuboids.map((cuboid) => {
    const columns = columnsOf(cuboid.id, rowKey);
    return { ...cuboid, columns, hits: read.get(keyOf(columns)) ?? 0 };
  });
}

/**
 * Draws the heaviest cuboids, with the ancestors that they are computed from.
 * @type {(cuboids: Cuboid[], figure: "bytes" | "hits") => Html}
 */
function tree(cuboids, figure) {
  const byId = new Map(cuboids.map((cuboid) => [cuboid.id, cuboid]));
  const heaviest = cuboids
    .toSorted((one, other) => other[figure] - one[figure] || other.bytes - one.bytes)
    .slice(0, MAX_DRAWN);
  const shown = new Set(heaviest);
  for (const cuboid of shown) {
    shown.add(byId.get(cuboid.parent ?? cuboid.id) ?? cuboid);
  }
  const children = Map.groupBy(shown, (cuboid) => cuboid.parent);
  const most = Math.max(1, heaviest[0]?.[figure] ?? 0);
  /** @type {(cuboid: Cuboid, parent?: Cuboid) => TreeNode} */
  const node = (cuboid, parent) => ({
    name: parent
      ? `− ${parent.columns
          .filter((id) => !cuboid.columns.includes(id))
          .map(lastPart)
          .join(", ")}`
      : "Base",
    value: cuboids.indexOf(cuboid),
    symbolSize: 7 + 21 * Math.sqrt(cuboid[figure] / most),
    itemStyle: { color: colour(cuboid[figure] ? (figure === "bytes" ? "series-1" : "series-2") : "faint") },
    children: (children.get(cuboid.id) ?? []).map((child) => node(child, cuboid)),
  });
  /** @param {Cuboid | undefined} cuboid */
  const describe = (cuboid) =>
    cuboid
      ? `${cuboid.columns.map(lastPart).join("\n")}\n\n${counted(cuboid.rows, "row")}, ${bytes(cuboid.bytes)}, ${counted(cuboid.hits, "hit")}`
      : "";
  /** @type {(cuboid: Cuboid | undefined) => number} */
  const depthOf = (cuboid) => (cuboid ? 1 + depthOf(byId.get(cuboid.parent ?? "")) : 0);
  const leaves = [...shown].filter((cuboid) => !children.has(cuboid.id)).length;
  return chart(
    `The tree of cuboids, drawn by ${figure}`,
    { height: 70 + 40 * leaves, leastWidth: 100 * Math.max(...[...shown].map(depthOf)) },
    {
      tooltip: { formatter: (point) => describe(cuboids[Number([point].flat()[0]?.value)]) },
      series: {
        type: "tree",
        data: children.get(null)?.map((base) => node(base)),
        symbol: "circle",
        expandAndCollapse: false,
        left: 30,
        right: 60,
        top: 24,
        bottom: 0,
        label: { position: "top", distance: 2, fontSize: 11, color: colour("ink") },
        lineStyle: { color: colour("faint"), width: 1 },
      },
    },
  );
}

/** @type {import("./cube.js").Tab} */
export function cuboidsTab(place) {
  const { name, search } = place;
  const view = { segment: search.get("segment") ?? "", by: search.get("by") ?? "Size" };
  const statisticsOf = followSegments(place, async () => {
    /** @type {[Api.Statistics[], Api.Hits[]]} */
    const [statistics, hits] = await Promise.all([get(path`/cubes/${name}/stats`), get(path`/cubes/${name}/hits`)]);
    return statistics.map((each) => {
      const cuboids = cuboidsOf(each, hits).toSorted((one, other) => other.bytes - one.bytes);
      const rows = cuboids.map((it) =>
        [it.id, it.rows, it.bytes, it.hits, it.columns.map(lastPart).join(", ")].map(String),
      );
      return { name: each.segment, cuboids, rows };
    });
  });
  /** @param {keyof typeof view} key */
  const choice = (key) => (/** @type {string} */ value) => rememberSearch(Object.assign(view, { [key]: value }));

  return (cube) =>
    statisticsOf(cube).show((all) => {
      const segment = all.find((each) => each.name === view.segment) ?? all.at(-1);
      if (!segment) {
        return empty("diagram-2", "No cuboids yet", `A build makes ${counted(cube.cuboid_count, "cuboid")}.`);
      }
      /** @type {[string, string][]} */
      const ranges = all.map((each) => [
        each.name,
        cube.segments.find((it) => it.name === each.name)?.range ?? each.name,
      ]);
      const part =
        segment.cuboids.length > MAX_DRAWN
          ? ` These are the top ${MAX_DRAWN} of ${count(segment.cuboids.length)}.`
          : "";
      return [
        card("Cuboid tree", tree(segment.cuboids, view.by === "Size" ? "bytes" : "hits"), {
          lead: `Each cuboid is its parent, less the columns named.${part}`,
          actions: html`
            ${selectField("Segment", { value: segment.name, set: choice("segment") }, ranges, { bare: true })}
            ${switcher("Draw by", { value: view.by, set: choice("by") }, ["Size", "Query hits"])}`,
        }),
        card("All cuboids", grid("Cuboids", COLUMNS, segment.rows)),
      ];
    });
}
