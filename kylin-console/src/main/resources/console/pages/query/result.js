import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { descriptorOf, get, path } from "../../core/api.js";
import { counted, duration, lastPart } from "../../core/format.js";
import { isRuled } from "../../core/session.js";
import { bind, switcher } from "../../ui/fields.js";
import { grid } from "../../ui/grid.js";
import { badge, button, card, link, notice, when } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";
import { columnsOf } from "../cube/cuboids.js";
import { exportCsv } from "./csv.js";
import { plotOf } from "./plot.js";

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

/** @type {(place: Place, answer: Api.Answer, limit: number, view: { as: string }) => () => Html} */
export function resultOf(place, answer, limit, view) {
  const { results, scans } = answer;
  const columns = answer.columnMetas.map(({ label, signed }) => ({ label, numeric: signed }));
  const plot = plotOf(answer);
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
  const { gaps = [], ends = [] } = Object.groupBy(answer.unbuilt, ({ end }) => (end === null ? "ends" : "gaps"));
  /** @param {Api.Answer["unbuilt"]} all */
  const named = (all) => all.map(({ cube, range }) => `${range} (${cube})`).join("; ");

  return () =>
    card(
      `${counted(results.length, "row")} in ${duration(answer.duration)}`,
      [
        when(gaps.length, notice("warning", `The answer lacks what is not built: ${named(gaps)}.`)),
        when(results.length === limit, notice("info", "The result ends at the limit, so there may be more rows.")),
        view.as === "Table" ? grid("Result", columns, results) : plot(view.as === "Bars" ? "bar" : "line"),
      ],
      {
        lead: [scans.length ? scans.map(source) : other, when(ends.length, `Not built yet: ${named(ends)}`)],
        actions: [
          when(answer.approximate, badge("Approximate", "warning")),
          switcher("Show as", bind(view, "as"), ["Table", "Bars", "Lines"]),
          button("CSV", () => exportCsv(answer), { symbol: "download" }),
        ],
      },
    );
}
