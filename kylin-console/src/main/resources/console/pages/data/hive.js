import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { get, path, tablesOf } from "../../core/api.js";
import { tableName } from "../../core/format.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { badge, button, empty, heading, tableCard, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { loadFromHive } from "./table.js";

/** @type {Page} */
export function hivePage(place) {
  const { project } = place;
  const database = place.name.toUpperCase() || "DEFAULT";
  /** @type {Remote<[string[], string[], Api.Table[]]>} */
  const hive = new Remote(place, () =>
    Promise.all([get("/tables/hive"), get(path`/tables/hive/${database}`), tablesOf(project)]),
  );
  /** @type {Set<string>} */
  const chosen = new Set();
  const filter = { text: "" };
  const action = new Action();
  const load = () => loadFromHive(project, [...chosen]).then(() => go(inProject(project, "tables")));

  /** @type {(names: string[], loaded: Api.Table[]) => Html} */
  function listing(names, loaded) {
    const shown = names.filter((name) => name.includes(filter.text.toUpperCase())).map((name) => `${database}.${name}`);
    /** @param {string} name */
    const choice = (name) =>
      checkbox(name, { value: chosen.has(name), set: (on) => (on ? chosen.add(name) : chosen.delete(name)) });
    /** @param {string} name */
    const state = (name) => when(loaded.map(tableName).includes(name), badge("In this project", "success"));
    return shown.length
      ? tableCard(shown, [
          ["Table", choice],
          ["State", state, "hidden-title"],
        ])
      : empty(
          "database",
          `No ${names.length ? "such " : ""}tables in ${database}`,
          "Try another database, or upload a file.",
        );
  }

  return () => [
    heading("Browse Hive", {
      up: ["Data", inProject(project, "tables")],
      lead: "Loading a table copies its definition, not its rows, and opens its data to the project.",
      actions: button("Load tables", () => action.run(load), {
        look: "primary",
        disabled: !chosen.size || action.busy,
      }),
    }),
    action.failure(),
    hive.show(
      ([databases, names, loaded]) => html`
        <div class="fields">
          ${selectField("Database", { value: database, set: (name) => go(inProject(project, "hive", name)) }, databases)}
          ${textField("Filter", bind(filter, "text"), { type: "search" })}
        </div>
        ${listing(names, loaded)}`,
      "Asking Hive…",
    ),
  ];
}
