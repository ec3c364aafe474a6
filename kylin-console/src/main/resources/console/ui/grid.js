import { html } from "lit-html";

/** @import { ColumnDefinition, Tabulator } from "tabulator-tables" */

/** @typedef {{ label: string, numeric: boolean }} Column */

const MOST_UNSCROLLED = 14;
const TEXT_ORDER = new Intl.Collator();

/** A table that draws only the rows in sight, so that its length does not matter. */
class Grid extends HTMLElement {
  /** @type {Column[]} */
  columns = [];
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
      this.#table = new TabulatorFull(holder, {
        data: rows,
        columns: this.columns.map(definition),
        layout: "fitDataFill",
        // With a mere limit, the library would draw every row to measure them.
        height: rows.length > MOST_UNSCROLLED ? "100%" : false,
        rowHeight: 30,
        placeholder: "No rows",
      });
    }
  }

  disconnectedCallback() {
    this.#table?.destroy();
  }
}

customElements.define("kylin-grid", Grid);

/** @type {(tag: string, textContent: string, className?: string) => HTMLElement} */
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

/**
 * The library reads text as HTML, so it gets elements alone.
 * @type {(column: Column, position: number) => ColumnDefinition}
 */
const definition = ({ label, numeric }, position) => ({
  field: String(position),
  title: "",
  titleFormatter: () => element("button", label),
  formatter: (cell) => (cell.getValue() === null ? element("span", "NULL", "null") : element("span", cell.getValue())),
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
        ? one - other
        : TEXT_ORDER.compare(one, other),
});

/** @type {(label: string, columns: Column[], rows: Api.Row[]) => Html} */
export const grid = (label, columns, rows) => html`
  <kylin-grid role="region" aria-label=${label} class=${rows.length > MOST_UNSCROLLED ? "long" : ""} .columns=${columns} .rows=${rows}>
  </kylin-grid>`;
