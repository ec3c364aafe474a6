import { download } from "../../core/download.js";
import { loadScript } from "../../core/script.js";

/** What a spreadsheet would run as a formula, also in full-width signs. A negative number is not one. */
const FORMULA = /^(?!-\d+(\.\d+)?(E[+-]?\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** Text that would read as NULL, and text that a spreadsheet might split into cells. */
const QUOTED = /^(\\N)?$|[;\t]/;

/** NULL is an empty field. Alone in its row that would be a blank line, which readers skip, so it is Hive's mark. */
const LONE_NULL = { toString: () => "\\N" };

/** @type {(labels: string[], rows: Api.Row[]) => Promise<void>} */
export async function exportCsv(labels, rows) {
  await loadScript("papaparse/papaparse.min.js");
  const lines = [labels, ...(labels.length > 1 ? rows : rows.map(([value]) => [value ?? LONE_NULL]))];
  const quotes = (/** @type {unknown} */ value) => typeof value === "string" && QUOTED.test(value);
  const text = window.Papa.unparse(lines, { escapeFormulae: FORMULA, quotes });
  // The mark at the start tells Excel that it is UTF-8.
  download("result.csv", "text/csv", `\uFEFF${text}\r\n`);
}
