import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { modelsOf, tablesOf } from "../../core/api.js";
import { tableName } from "../../core/format.js";
import { isServerAdmin } from "../../core/session.js";
import { button, empty, heading, link, tableCard, when } from "../../ui/parts.js";
import { LIVE, Remote } from "../../ui/work.js";
import { addTopic } from "./topic.js";

/** @type {(models: Api.Model[], name: string) => string[]} */
export const usersOf = (models, name) =>
  models
    .filter((model) => model.fact_table === name || model.lookups.some((lookup) => lookup.table === name))
    .map((model) => model.name);

/** @type {Page} */
export function tablesPage(place) {
  const { project } = place;
  const data = new Remote(place, () => Promise.all([tablesOf(project), modelsOf(project)]), LIVE);
  const ways = when(isServerAdmin(), [
    button("Browse Hive", inProject(project, "hive"), { symbol: "database" }),
    button("Browse database", inProject(project, "database"), { symbol: "database" }),
    button("Add a Kafka topic", () => addTopic(project), { symbol: "broadcast" }),
    button("Upload a file", inProject(project, "upload"), { look: "primary", symbol: "upload" }),
  ]);
  const advice = isServerAdmin()
    ? "Upload a CSV or Parquet file, or load tables from Hive, a database or Kafka."
    : "Only a server admin can add tables to a project.";
  return () => [
    heading("Data", {
      lead: "The tables that this project may use.",
      actions: when(data.value?.[0].length, ways),
    }),
    data.show(([tables, models]) =>
      tables.length
        ? tableCard(tables, [
            ["Table", (each) => link(each.name, inProject(project, "tables", tableName(each)))],
            ["Database", (each) => each.database],
            [
              "Used by",
              (each) => usersOf(models, tableName(each)).join(", ") || html`<span class="quiet">No model</span>`,
            ],
            ["Columns", (each) => each.columns.length, "end"],
          ])
        : empty("table", "No tables yet", advice, ways),
    ),
  ];
}
