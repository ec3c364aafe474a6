import { html } from "lit-html";

/** @import { ColumnDefinition, RowComponent, Tabulator } from "tabulator-tables" */

/** @typedef {{ label: string, numeric: boolean }} Column */
/** @typedef {{ label: string, symbol: string, run: (row: Api.Row) => unknown }} RowAction */
/**
 * @typedef {object} Options
 * @property {RowAction} [action] a button at the start of each row
 * @property {(rows: Api.Row[] | undefined) => unknown} [onOrder] hears the order shown, and undefined when none is
 */

const MOST_UNSCROLLED = 14;
const TEXT_ORDER = new Intl.Collator();

/** A table that draws only the rows in sight, so that its length does not matter. */
class Grid extends HTMLElement {
  /** @type {Column[]} */
  columns = [];
  /** @type {Options} */
  options = {};
  /** @type {Api.Row[] | undefined} */
  #rows;
  /** @type {Tabulator | undefined} */
  #table;

  /** @param {Api.Row[]} rows */
  set rows(rows) {
    if (rows !== this.#rows) {
      this.#rows = rows;
      this.#draw(rows);
    }
  }

  /** @param {Api.Row[]} rows */
  async #draw(rows) {
    const { TabulatorFull } = await import("tabulator-tables");
    if (this.isConnected && rows === this.#rows) {
      this.#table?.destroy();
      const holder = document.createElement("div");
      this.replaceChildren(holder);
      const { action, onOrder } = this.options;
      this.#table = new TabulatorFull(holder, {
        data: rows,
        columns: [...(action ? [actionColumn(action)] : []), ...this.columns.map(definition)],
        layout: "fitDataFill",
        // With a mere limit, the library would draw every row to measure them.
        height: rows.length > MOST_UNSCROLLED ? "100%" : false,
        rowHeight: 30,
        placeholder: "No rows",
      });
      this.#table.on("dataSorted", (_sorters, sorted) => onOrder?.(sorted.map(valuesOf)));
    }
  }

  disconnectedCallback() {
    this.#table?.destroy();
    this.options.onOrder?.(undefined);
  }
}

customElements.define("kylin-grid", Grid);

/** @type {(tag: string, textContent: string, className?: string) => HTMLElement} */
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

/** @param {RowComponent} row */
const valuesOf = (row) => /** @type {Api.Row} */ (row.getData());

/** @param {string | null} value */
const cellOf = (value) =>
  value === null ? element("span", "NULL", "null") : element("span", value.replace(/\r\n?|\n/g, "↵"), "value");

/**
 * A double holds only 15 digits, so longer numbers that seem equal are compared whole. Those of a column have the
 * same decimal places. NaN comes after all numbers, as in SQL.
 * @type {(one: string, other: string) => number}
 */
function compareNumbers(one, other) {
  if (one === other) {
    return 0;
  }
  if (one === "NaN" || other === "NaN") {
    return one === "NaN" ? 1 : -1;
  }
  /** @param {string} number */
  const digits = (number) => (/^-?\d+\.?\d*$/.test(number) ? BigInt(number.replace(".", "")) : 0n);
  return Number(one) - Number(other) || Number(digits(one) - digits(other));
}

/** @type {(action: RowAction) => ColumnDefinition} */
const actionColumn = ({ label, symbol, run }) => ({
  title: "",
  formatter(cell) {
    cell.getElement().role = "rowheader";
    const onclick = () => run(valuesOf(cell.getRow()));
    return Object.assign(element("button", "", `bi bi-${symbol}`), { ariaLabel: label, title: label, onclick });
  },
  cssClass: "row-action",
  headerSort: false,
  resizable: false,
  minWidth: 32,
  width: 32,
});

/**
 * The library reads text as HTML, so it gets elements alone.
 * @type {(column: Column, position: number) => ColumnDefinition}
 */
const definition = ({ label, numeric }, position) => ({
  field: String(position),
  title: "",
  titleFormatter: () => Object.assign(element("button", label), { type: "button" }),
  formatter: (cell) => cellOf(cell.getValue()),
  hozAlign: numeric ? "right" : "left",
  headerHozAlign: numeric ? "right" : "left",
  cssClass: numeric ? "numeric" : undefined,
  resizable: "header",
  minWidth: 76,
  maxInitialWidth: 640,
  sorter: (one, other) =>
    one === null || other === null
      ? Number(one === null) - Number(other === null)
      : numeric
        ? compareNumbers(one, other)
        : TEXT_ORDER.compare(one, other),
});

/** @type {(label: string, columns: Column[], rows: Api.Row[], options?: Options) => Html} */
export const grid = (label, columns, rows, options = {}) => html`
  <kylin-grid role="region" aria-label=${label} class=${rows.length > MOST_UNSCROLLED ? "long" : ""}
    .columns=${columns} .options=${options} .rows=${rows}>
  </kylin-grid>`;
