import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { get, path, tablesOf } from "../../core/api.js";
import { tableName } from "../../core/format.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { badge, button, empty, heading, tableCard, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { loadTables, SOURCES, sourceOf } from "./table.js";

/** @type {Page} */
export const hivePage = (place) => browser(place, { source: 0, page: "hive", title: "Browse Hive", part: "Database" });

/** @type {Page} */
export const databasePage = (place) =>
  browser(place, { source: 8, page: "database", title: "Browse database", part: "Schema" });

/**
 * @param {Parameters<Page>[0]} place
 * @param {{ source: number, page: string, title: string, part: string }} kind
 * @returns {ReturnType<Page>}
 */
function browser(place, { source, page, title, part }) {
  const { project } = place;
  let database = place.name.toUpperCase();
  /** @type {Remote<[string[], string[], Api.Table[]]>} */
  const found = new Remote(place, async () => {
    /** @type {string[]} */
    const databases = await get(path`/tables/hive?source=${String(source)}`);
    database ||= databases.find((name) => /^(DEFAULT|PUBLIC)$/.test(name)) ?? databases[0] ?? "DEFAULT";
    return Promise.all([databases, get(path`/tables/hive/${database}?source=${String(source)}`), tablesOf(project)]);
  });
  /** @type {Set<string>} */
  const chosen = new Set();
  const filter = { text: "" };
  const action = new Action();
  const load = () => loadTables(project, [...chosen], source, () => go(inProject(project, "tables")));

  /** @type {(names: string[], loaded: Api.Table[]) => Html} */
  function listing(names, loaded) {
    const shown = names.filter((name) => name.includes(filter.text.toUpperCase())).map((name) => `${database}.${name}`);
    /** @param {string} name */
    const choice = (name) =>
      checkbox(name, { value: chosen.has(name), set: (on) => (on ? chosen.add(name) : chosen.delete(name)) });
    /** @param {string} name */
    const state = (name) =>
      when(
        loaded.some((each) => tableName(each) === name && sourceOf(each) === source),
        badge("In this project", "success"),
      );
    return shown.length
      ? tableCard(shown, [
          ["Table", choice],
          ["State", state, "hidden-title"],
        ])
      : empty(
          "database",
          `No ${names.length ? "such " : ""}tables in ${database}`,
          `Try another ${part.toLowerCase()}, or upload a file.`,
        );
  }

  return () => [
    heading(title, {
      up: ["Data", inProject(project, "tables")],
      lead: "Loading a table copies its definition, not its rows, and opens its data to the project.",
      actions: button("Load tables", () => action.run(load), {
        look: "primary",
        disabled: !chosen.size || action.busy,
      }),
    }),
    action.failure(),
    found.show(
      ([databases, names, loaded]) => html`
        <div class="fields">
          ${selectField(part, { value: database, set: (name) => go(inProject(project, page, name)) }, databases)}
          ${textField("Filter", bind(filter, "text"), { type: "search" })}
        </div>
        ${listing(names, loaded)}`,
      `Asking ${SOURCES[source]}…`,
    ),
  ];
}
