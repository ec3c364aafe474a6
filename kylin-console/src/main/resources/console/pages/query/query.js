import { html } from "lit-html";
import { inProject, rememberSearch } from "../../core/address.js";
import { call, get, path, Refusal } from "../../core/api.js";
import { count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { bind, selectField } from "../../ui/fields.js";
import { button, empty, heading, notice, waiting, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { keptSql } from "./kept-sql.js";
import { Names } from "./names.js";
import { remedyFor } from "./remedy.js";
import { resultOf } from "./result.js";
import { workbench } from "./workbench.js";

/** @type {[string, string][]} */
const LIMITS = [1000, 10_000, 100_000].map((rows) => [String(rows), `At most ${count(rows)} rows`]);

/** A refusal ends with JSON to paste into a definition. Here a button does that. */
const CURE = / Add "(dimensions|measures)": \[.*/s;

const options = { limit: "100000" };

/** @type {(project: string) => Promise<Api.Table[]>} */
async function queriedTables(project) {
  /** @type {Api.QueryTable[]} */
  const tables = await get(path`/tables_and_columns?project=${project}`);
  return tables.map(({ table_SCHEM, table_NAME, columns }) => ({
    database: table_SCHEM,
    name: table_NAME,
    columns: columns.map(({ column_NAME, type_NAME }) => ({ name: column_NAME, datatype: type_NAME.toLowerCase() })),
  }));
}

/** @type {Page} */
export function queryPage(place) {
  const { project, left } = place;
  const sql = keptSql(place, "query");
  const names = new Remote(place, () => Names.of(queriedTables(project)));
  const action = new Action();
  const view = { as: "Table" };
  let stop = new AbortController();
  /** @type {(() => Content) | undefined} */
  let outcome;

  async function send() {
    const query = { project, sql: sql.value, limit: Number(options.limit) };
    outcome = undefined;
    rememberSearch({ sql: query.sql });
    // The server stops a query whose connection closes.
    stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, left]);
    try {
      outcome = resultOf(place, query, await call("POST", "/query", query, { signal }), view);
    } catch (error) {
      if (stop.signal.aborted) {
        outcome = () => notice("info", "You stopped the query.");
      } else if (error instanceof Refusal && error.code === "unanswerable") {
        const remedy = remedyFor(place, query.sql);
        outcome = () => [notice("danger", error.message.replace(CURE, "")), remedy()];
      } else {
        throw error;
      }
    }
  }
  const run = () => sql.value.trim() && action.run(send);

  // Stop has a place of its own, so that a double click on Run cannot hit it.
  const controls = () => [
    button("Run", run, { look: "primary", symbol: "play-fill", disabled: action.busy || !sql.value.trim() }),
    selectField("Limit", bind(options, "limit"), LIMITS, { bare: true }),
    action.busy
      ? button("Stop", () => stop.abort(), { symbol: "stop-fill" })
      : html`<span class="quiet ms-auto">Ctrl+Enter runs</span>`,
  ];

  const nothingYet = () =>
    empty("terminal", "Nothing to query yet", "Queries are answered by cubes.", [
      button("Go to Cubes", inProject(project, "cubes")),
      when(may("admin", project), button("Make a cube from SQL", inProject(project, "cube-from-sql"))),
    ]);

  return () => [
    heading("Query", {
      actions: [
        button("Connect a tool", inProject(project, "query", "connect"), { symbol: "plug" }),
        button("History", inProject(project, "query", "history"), { symbol: "clock-history" }),
      ],
    }),
    names.show((found) =>
      found.tables.length
        ? [
            workbench(sql, found, run, controls()),
            when(action.busy, waiting("Running…")),
            action.failure(),
            outcome?.(),
          ]
        : nothingYet(),
    ),
  ];
}
