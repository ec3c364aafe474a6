import { download } from "../../core/download.js";
import { loadScript } from "../../core/script.js";

/** What a spreadsheet would run as a formula. A negative number is not one. */
const FORMULA = /^(?!-\d+(\.\d+)?(E[+-]?\d+)?$)(\s*[=+\-@]|[\t\r])/;

/** @param {Api.Answer} answer */
export async function exportCsv({ columnMetas, results }) {
  await loadScript("papaparse/papaparse.min.js");
  const rows = [columnMetas.map(({ label }) => label), ...results];
  // NULL is an empty field, and empty text is "". The mark at the start tells Excel that it is UTF-8.
  const text = window.Papa.unparse(rows, { escapeFormulae: FORMULA, quotes: (value) => value === "" });
  download("result.csv", "text/csv", `\uFEFF${text}\r\n`);
}
