import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { descriptorOf, get, path } from "../../core/api.js";
import { counted, duration, lastPart } from "../../core/format.js";
import { isRuled } from "../../core/session.js";
import { bind, switcher } from "../../ui/fields.js";
import { card, code, link, when } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";
import { columnsOf } from "../cube/cuboids.js";
import { showDetail } from "./detail.js";
import { plotOf } from "./plot.js";
import { namedRanges, remarksOn } from "./remarks.js";
import { remedyFor } from "./remedy.js";
import { rowsOf } from "./rows.js";

const EXPLAIN = /^(\s|--.*\n|\/\*[^*]*\*\/)*explain\b/i;

/**
 * The columns of the cuboid that was read. An older segment may have another row key, and then only its id is known.
 * @param {Api.Scan} scan
 */
async function columnsRead({ cube, cuboid, keptRows }) {
  if (keptRows) {
    return [];
  }
  /** @type {[Api.CubeDesc, Api.Segment[]]} */
  const [{ rowkey }, outdated] = await Promise.all([descriptorOf(cube), get(path`/cubes/${cube}/outdated`)]);
  return outdated.length
    ? []
    : columnsOf(
        cuboid,
        rowkey.rowkey_columns.map(({ column }) => lastPart(column)),
      );
}

/** @type {(place: Place, query: { sql: string, limit: number }, answer: Api.Answer, view: { as: string }) => () => Content} */
export function resultOf(place, { sql, limit }, answer, view) {
  const { results, scans } = answer;
  if (EXPLAIN.test(sql)) {
    return () => card("Plan", code("Steps", results.join("\n")));
  }
  // Only the server can tell for sure, but no other answer has rows behind its rows.
  const mayBeTotals = results.length === 1 || /\b(group|distinct)\b/i.test(sql);
  /** @param {Api.Row} row */
  const run = (row) => showDetail(place, sql, answer, row);
  const rows = rowsOf(
    "Result",
    answer,
    mayBeTotals ? { label: "Show the rows behind this row", symbol: "zoom-in", run } : undefined,
  );
  const plot = plotOf(answer, sql);
  const remedy = remedyFor(place, sql);
  const ruled = isRuled(place.project);
  const read = new Remote(place, () => Promise.all(ruled ? [] : scans.map(columnsRead)));

  /** @type {(scan: Api.Scan, index: number) => Html} */
  const source = ({ cube, cuboid, keptRows, cells, segmentsRead }, index) => {
    if (ruled) {
      return html`<span class="d-block">Answered by ${cube}, under the rules that apply to you.</span>`;
    }
    const names = read.value?.[index]?.join(", ");
    const part = keptRows ? "from its kept rows" : `cuboid ${cuboid}${names ? ` (${names})` : ""}`;
    return html`<span class="d-block">
      Answered by ${link(cube, inProject(place.project, "cubes", cube, "cuboids"))}, ${part}:
      ${counted(cells, keptRows ? "row" : "cell")} in ${counted(segmentsRead, "segment")}
    </span>`;
  };
  const other = answer.pushDown ? "Answered by Hive, because no cube could." : "No cuboid had to be read.";
  // Most queries reach past the last segment, which is worth knowing but is no fault.
  const ends = answer.unbuilt.filter(({ end }) => end === null);

  return () => [
    card(
      `${counted(results.length, "row")} in ${duration(answer.duration)}`,
      [remarksOn(answer, limit), view.as === "Table" ? rows.grid() : plot(view.as)],
      {
        lead: [scans.length ? scans.map(source) : other, when(ends.length, `Not built yet: ${namedRanges(ends)}`)],
        actions: [switcher("Show as", bind(view, "as"), ["Table", "Bars", "Lines", "Pie"]), rows.csv()],
      },
    ),
    when(answer.pushDown, remedy),
  ];
}
