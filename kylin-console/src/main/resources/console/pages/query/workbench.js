import { html } from "lit-html";
import { card } from "../../ui/parts.js";
import { SqlEditor, sqlEditor } from "./sql-editor.js";

/** @import { Binding } from "../../ui/fields.js" */
/** @import { Names } from "./names.js" */

/** @param {string} text */
function insert(text) {
  const editor = document.querySelector("kylin-sql-editor");
  if (editor instanceof SqlEditor) {
    editor.insert(text);
  }
}

/**
 * The editor, with its controls below it and the tables beside it.
 * @type {(sql: Binding<string>, names: Names, run: () => unknown, controls: Content) => Html}
 */
export function workbench(sql, names, run, controls) {
  /** @type {(table: Api.Table, index: number) => Html} */
  const tableColumns = (table, index) => html`
    <details class="schema" ?open=${index === 0}>
      <summary>${table.name}</summary>
      ${table.columns.map(
        ({ name, datatype }) => html`
          <button type="button" @click=${() => insert(names.spelt(name))}>
            <span class="text-truncate">${name}</span><code>${datatype}</code>
          </button>`,
      )}
    </details>`;
  return html`
    <div class="workbench">
      <div class="card">${sqlEditor(sql, names, run)}<div class="actions">${controls}</div></div>
      <div class="tables">${card("Tables", html`<div>${names.tables.map(tableColumns)}</div>`)}</div>
    </div>`;
}
