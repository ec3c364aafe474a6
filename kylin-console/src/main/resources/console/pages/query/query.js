import { html } from "lit-html";
import { inProject, rememberSearch } from "../../core/address.js";
import { call, get, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { session } from "../../core/session.js";
import { bind, selectField } from "../../ui/fields.js";
import { button, card, empty, heading, waiting, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { resultOf } from "./result.js";
import { SqlEditor, sqlEditor } from "./sql-editor.js";

/** @type {[string, string][]} */
const LIMITS = [1000, 10_000, 100_000].map((rows) => [String(rows), `At most ${count(rows)} rows`]);

/** What each user last wrote in each project, so that a look at another page loses nothing. @type {Map<string, { sql: string, limit: string }>} */
const written = new Map();

/** @param {string} name */
function insert(name) {
  const editor = document.querySelector("kylin-sql-editor");
  if (editor instanceof SqlEditor) {
    editor.insert(name);
  }
}

/** @type {(table: Api.QueryTable, index: number) => Html} */
const tableColumns = ({ table_NAME, columns }, index) => html`
  <details class="schema" ?open=${index === 0}>
    <summary>${table_NAME}</summary>
    ${columns.map(
      ({ column_NAME, type_NAME }) => html`
        <button type="button" @click=${() => insert(column_NAME)}>
          <span class="text-truncate">${column_NAME}</span><code>${type_NAME.toLowerCase()}</code>
        </button>`,
    )}
  </details>`;

/** @type {Page} */
export function queryPage(place) {
  const { project, search, left } = place;
  const key = `${session.user?.username} ${project}`;
  const query = written.get(key) ?? { sql: "", limit: "100000" };
  written.set(key, query);
  // A link fills the editor, but only the user runs it.
  query.sql = search.get("sql") ?? query.sql;
  /** @type {Remote<Api.QueryTable[]>} */
  const tables = new Remote(place, () => get(path`/tables_and_columns?project=${project}`));
  const action = new Action();
  const view = { as: "Table" };
  let stop = new AbortController();
  /** @type {(() => Html) | undefined} */
  let result;

  async function send() {
    const limit = Number(query.limit);
    result = undefined;
    rememberSearch({ sql: query.sql });
    // The server stops a query whose connection closes.
    stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, left]);
    result = resultOf(place, await call("POST", "/query", { project, sql: query.sql, limit }, { signal }), limit, view);
  }
  const run = () => query.sql.trim() && action.run(send);

  /** @param {Api.QueryTable[]} found */
  const workbench = (found) => html`
    <div class="workbench">
      <div class="card">
        ${sqlEditor(query, found, run)}
        <div class="actions">
          ${
            action.busy
              ? button("Stop", () => stop.abort(new Error("You stopped the query.")), { symbol: "stop-fill" })
              : button("Run", run, { look: "primary", symbol: "play-fill", disabled: !query.sql.trim() })
          }
          ${selectField("Limit", bind(query, "limit"), LIMITS, { bare: true })}
          <span class="quiet ms-auto">Ctrl+Enter runs</span>
        </div>
      </div>
      <div class="tables">${card("Tables", html`<div>${found.map(tableColumns)}</div>`)}</div>
    </div>
    ${when(action.busy, waiting("Running…"))}${action.failure()}${result?.()}`;

  return () => [
    heading("Query", {
      actions: button("History", inProject(project, "query", "history"), { symbol: "clock-history" }),
    }),
    tables.show((found) =>
      found.length
        ? workbench(found)
        : empty(
            "terminal",
            "Nothing to query yet",
            "Queries are answered by cubes.",
            button("Go to Cubes", inProject(project, "cubes")),
          ),
    ),
  ];
}
