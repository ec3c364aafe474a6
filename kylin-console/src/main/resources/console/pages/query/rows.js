import { grid } from "../../ui/grid.js";
import { button } from "../../ui/parts.js";
import { exportCsv } from "./csv.js";

/** @import { RowAction } from "../../ui/grid.js" */

/**
 * An answer's grid, and the button that exports it in the order shown.
 * @param {string} label
 * @param {Api.Answer} answer
 * @param {RowAction} [action]
 */
export function rowsOf(label, { columnMetas, results }, action) {
  const labels = columnMetas.map((column) => column.label);
  const columns = columnMetas.map((column) => ({ label: column.label, numeric: column.signed }));
  let shown = results;
  /** @param {Api.Row[] | undefined} rows */
  const onOrder = (rows) => (shown = rows ?? results);
  return {
    grid: () => grid(label, columns, results, { action, onOrder }),
    csv: () => button("CSV", () => exportCsv(labels, shown), { symbol: "download" }),
  };
}
