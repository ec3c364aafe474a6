import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { tablesOf } from "../../core/api.js";
import { lastPart, tableName } from "../../core/format.js";
import { showText, tell } from "../../ui/dialog.js";
import { DraftCheck } from "../../ui/draft-check.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { button, card, empty, heading, onSubmit, submit, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { computedCard } from "./computed.js";
import { joinsCard } from "./joins.js";
import { modelAt } from "./models.js";
import { dimensionsOf, dropFullList, publishedCard } from "./published.js";
import { Schema } from "./schema.js";
import { star } from "./star.js";

/** @type {(fact: string) => Api.Model} */
const blank = (fact) => ({
  name: "",
  description: "",
  fact_table: fact,
  fact_table_alias: lastPart(fact),
  lookups: [],
  filter_condition: "",
  partition_desc: { partition_date_column: null, partition_date_format: "yyyy-MM-dd" },
});

/**
 * Fields that the editor does not know stay as they were.
 * @param {Schema} schema
 */
function textOf(schema) {
  const { project: _project, projectName: _projectName, ...own } = schema.model;
  return JSON.stringify({ ...own, dimensions: dimensionsOf(schema) }, null, 2);
}

/** @type {(schema: Schema, check: DraftCheck) => Html} */
function rowsCard(schema, check) {
  const { model } = schema;
  const partition = model.partition_desc;
  const column = {
    value: partition.partition_date_column ? schema.idOf(partition.partition_date_column) : "",
    set: (/** @type {string} */ id) => (partition.partition_date_column = id || null),
  };
  const implicit = {
    value: model.filter_implicit ?? false,
    set: (/** @type {boolean} */ on) => (model.filter_implicit = on),
  };
  const format = textField("Date format", bind(partition, "partition_date_format"), {
    disabled: !column.value,
    help: "For a column of text or numbers.",
    error: check.at("partition_desc.partition_date_format"),
  });
  return card(
    "Partition and filter",
    html`
      <div class="fields">
        ${selectField("Partition column", column, [["", "None"], ...schema.choices()], {
          help: "With one, a cube is built range by range.",
          error: check.at("partition_desc"),
        })}
        ${format}
      </div>
      ${textField("Filter", bind(model, "filter_condition"), {
        help: "A Hive SQL condition. Cubes hold only the rows that meet it.",
        error: check.at("filter_condition"),
      })}
      ${when(model.filter_condition, checkbox("Also answer queries that do not state the filter", implicit))}`,
  );
}

/** @type {(place: Place, model: Api.Model, tables: Api.Table[]) => () => Html} */
function editor(place, model, tables) {
  const check = new DraftCheck(place, model, () => modelAt(place));
  dropFullList(new Schema(model, tables));
  const action = new Action();
  const text = () => textOf(new Schema(model, tables));
  const original = text();
  place.hasUnsavedWork = () => text() !== original;

  async function save() {
    if (await check.save("model", text())) {
      tell(`Saved the model ${model.name}.`);
      go(inProject(place.project, "models", model.name));
    }
  }

  /** @param {string} table */
  const setFact = (table) => Object.assign(model, { fact_table: table, fact_table_alias: lastPart(table) });

  return () => {
    const schema = new Schema(model, tables);
    const keys = model.lookups.flatMap(({ join }) => [...join.primary_key, ...join.foreign_key]);
    check.follow([model.name, model.fact_table, ...keys].every(Boolean) ? text() : "");
    const basics = html`
      <div class="fields">
        ${textField("Name", bind(model, "name"), { required: true, disabled: place.name !== "", error: check.at("name") })}
        ${selectField("Fact table", { value: model.fact_table, set: setFact }, tables.map(tableName), {
          required: true,
          error: check.at("fact_table", "fact_table_alias"),
        })}
        ${textField("Description", bind(model, "description"))}
      </div>
      ${when(model.fact_table, () => star(model))}`;
    return html`
      <form class="stack" @submit=${onSubmit(() => action.run(save))}>
        ${card("Model", basics)}${joinsCard(schema, tables, check)}${rowsCard(schema, check)}
        ${computedCard(schema, check)}${publishedCard(schema, check)}
        ${check.rest("dimensions")}${action.failure()}
        <div class="actions">${submit("Save model", action.busy)}${button("JSON", () => showText("JSON", text()))}</div>
      </form>`;
  };
}

/** @type {Page} */
export function modelEditorPage(place) {
  const { project, name } = place;
  const noTables = () =>
    empty("table", "No tables yet", "A model needs a fact table.", button("Go to Data", inProject(project, "tables")));
  const form = new Remote(place, async () => {
    const [tables, model] = await Promise.all([
      tablesOf(project),
      name ? modelAt(place) : blank(place.search.get("fact") ?? ""),
    ]);
    return tables.length ? editor(place, model, tables) : noTables;
  });
  return () => [
    name
      ? heading(`Edit ${name}`, { up: [name, inProject(project, "models", name)] })
      : heading("New model", { up: ["Models", inProject(project, "models")] }),
    form.show((draw) => draw()),
  ];
}
