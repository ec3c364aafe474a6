import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { call, cubesOf, get, modelsOf, path } from "../../core/api.js";
import { may } from "../../core/session.js";
import { ask, showText } from "../../ui/dialog.js";
import { button, card, empty, figures, heading, link, list, table, tableCard, when } from "../../ui/parts.js";
import { LIVE, Remote } from "../../ui/work.js";
import { star } from "./star.js";

const NONE = html`<span class="quiet">None</span>`;

/** @param {Api.Model} model */
const partitionOf = ({ partition_desc }) =>
  [partition_desc.partition_date_column, partition_desc.partition_time_column].filter(Boolean).join(" and ") || NONE;

/** @type {(place: Place) => Promise<Api.Model>} */
export const modelAt = ({ project, name }) => get(path`/model/${name}?project=${project}`);

/** @type {(project: string, model: Api.Model, cubes: Api.Cube[]) => Content} */
function cubeLinks(project, model, cubes) {
  const links = cubes
    .filter((cube) => cube.model === model.name)
    .map(({ name }) => link(name, inProject(project, "cubes", name)));
  return links.length ? html`<div class="chips">${links}</div>` : NONE;
}

/** @type {Page} */
export function modelsPage(place) {
  const { project } = place;
  const data = new Remote(place, () => Promise.all([modelsOf(project), cubesOf(project)]), LIVE);
  const create = when(
    may("admin", project),
    button("New model", inProject(project, "new-model"), { look: "primary", symbol: "plus-lg" }),
  );
  return () => [
    heading("Models", {
      lead: "A model joins a fact table to its lookups.",
      actions: when(data.value?.[0].length, create),
    }),
    data.show(([models, cubes]) =>
      models.length
        ? tableCard(models, [
            ["Model", ({ name }) => link(name, inProject(project, "models", name))],
            ["Fact table", (model) => model.fact_table],
            ["Partition column", partitionOf],
            ["Cubes", (model) => cubeLinks(project, model, cubes)],
            ["Joins", (model) => model.lookups.length, "end"],
          ])
        : empty("diagram-3", "No models yet", "Every cube starts from a model, even one of a single table.", create),
    ),
  ];
}

/** @param {Api.Model} model */
const joins = (model) =>
  table(model.lookups, [
    [
      "Table",
      ({ alias, table }) =>
        html`${link(alias, inProject(model.project ?? "", "tables", table))}<div class="quiet">${table}</div>`,
    ],
    ["Join", (lookup) => lookup.join.type],
    [
      "On",
      ({ join }) =>
        join.foreign_key.map((key, index) => html`<div><code>${key} = ${join.primary_key[index]}</code></div>`),
    ],
  ]);

/** @param {Api.Model} model */
const computed = (model) =>
  table(model.computed_columns ?? [], [
    ["Column", (column) => column.columnName],
    ["Expression", (column) => html`<code>${column.expression}</code>`],
  ]);

/** @type {Page} */
export function modelPage(place) {
  const { project, name } = place;
  const data = new Remote(place, () => Promise.all([modelAt(place), cubesOf(project)]), LIVE);
  const drop = () =>
    call("DELETE", path`/models/${name}?project=${project}`).then(() => go(inProject(project, "models")));
  const users = () => (data.value?.[1] ?? []).filter((cube) => cube.model === data.value?.[0].name);
  const remove = () =>
    ask({
      title: `Delete the model ${name}?`,
      body: () =>
        users().length
          ? html`<div>It cannot be deleted until its cubes are dropped:${list(users().map((cube) => cube.name))}</div>`
          : "This deletes its joins, filter, computed columns and partitioning for good. Its tables stay.",
      ready: () => !users().length,
      destructive: true,
      confirm: ["Delete model", drop],
    });
  /** @param {Api.Model} model */
  const actions = (model) => [
    when(may("admin", project), button("Delete", remove, { look: "danger" })),
    button("JSON", () => showText("JSON", JSON.stringify(model, null, 2))),
    when(may("admin", project), [
      button("Edit", inProject(project, "models", name, "edit")),
      button("New cube", withSearch(inProject(project, "new-cube"), { model: model.name }), {
        look: "primary",
        symbol: "plus-lg",
      }),
    ]),
  ];
  return () => [
    heading(name, {
      up: ["Models", inProject(project, "models")],
      lead: data.value?.[0].description,
      actions: data.value && actions(data.value[0]),
    }),
    data.show(([model, cubes]) => [
      html`<div class="card words">${figures([
        ["Fact table", link(model.fact_table, inProject(project, "tables", model.fact_table))],
        ["Partition column", partitionOf(model)],
        ["Filter", model.filter_condition ? html`<code>${model.filter_condition}</code>` : NONE],
        ["Cubes", cubeLinks(project, model, cubes)],
      ])}</div>`,
      card("Star", [star(model), when(model.lookups.length, joins(model))]),
      when(model.computed_columns?.length, () => card("Computed columns", computed(model))),
    ]),
  ];
}
