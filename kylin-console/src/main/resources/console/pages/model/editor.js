import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { modelsOf, tablesOf } from "../../core/api.js";
import { lastPart, tableName } from "../../core/format.js";
import { showText, tell } from "../../ui/dialog.js";
import { DraftCheck, freeName } from "../../ui/draft-check.js";
import { bind, checkbox, selectField, textField } from "../../ui/fields.js";
import { button, card, empty, heading, onSubmit, submit, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { Aliases } from "./aliases.js";
import { computedCard } from "./computed.js";
import { hasKey, joinsCard } from "./joins.js";
import { modelAt } from "./models.js";
import { dimensionsOf, dropFullList, publishedCard } from "./published.js";
import { blankModel, Schema } from "./schema.js";
import { star } from "./star.js";
import { ofTheFilter, Trial } from "./trial.js";

/** @typedef {{ project: string, tables: Api.Table[], aliases: Aliases, check: DraftCheck, trial: Trial }} Editing */

/**
 * Fields that the editor does not know stay as they were.
 * @type {(schema: Schema, aliases: Aliases) => string}
 */
function textOf(schema, aliases) {
  const { project: _project, projectName: _projectName, ...own } = schema.model;
  const lookups = own.lookups.map((lookup) => ({ ...lookup, alias: aliases.of(lookup) }));
  return JSON.stringify({ ...own, lookups, dimensions: dimensionsOf(schema) }, null, 2);
}

/** @type {(check: DraftCheck, schema: Schema) => Html} */
function timeFields(check, schema) {
  const partition = schema.model.partition_desc;
  const column = {
    value: partition.partition_time_column ? schema.idOf(partition.partition_time_column) : "",
    set: (/** @type {string} */ id) => (partition.partition_time_column = id || null),
  };
  const format = {
    value: partition.partition_time_format ?? "HH:mm:ss",
    set: (/** @type {string} */ text) => (partition.partition_time_format = text),
  };
  return html`
    <div class="fields">
      ${selectField("Time column", column, [["", "None"], ...schema.choices()], {
        help: "Only if the time of day has a column of its own.",
        error: check.at("partition_desc.partition_time_column"),
      })}
      ${textField("Time format", format, {
        disabled: !column.value,
        help: "Such as HH for whole hours.",
        error: check.at("partition_desc.partition_time_format"),
      })}
    </div>`;
}

/** @type {(editing: Editing, schema: Schema) => Html} */
function rowsCard({ check, trial }, schema) {
  const { model } = schema;
  const partition = model.partition_desc;
  const column = {
    value: partition.partition_date_column ? schema.idOf(partition.partition_date_column) : "",
    set(/** @type {string} */ id) {
      partition.partition_date_column = id || null;
      partition.partition_time_column &&= id ? partition.partition_time_column : null;
    },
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
  const time = when(column.value, () => timeFields(check, schema));
  const filterError = ofTheFilter(check.at("filter_condition"));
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
      ${time}
      ${textField("Filter", bind(model, "filter_condition"), {
        help: "A condition, as after WHERE. Cubes hold only the rows that meet it.",
        error: filterError,
      })}
      ${when(model.filter_condition && !filterError, () => trial.show("filter"))}
      ${when(model.filter_condition, checkbox("Also answer queries that do not state the filter", implicit))}`,
  );
}

/** @type {(place: Place, model: Api.Model, tables: Api.Table[], others: Api.Model[]) => () => Html} */
function editor(place, model, tables, others) {
  const { project } = place;
  const aliases = new Aliases(model);
  const check = new DraftCheck(place, {
    kind: "model",
    opened: model,
    reload: () => modelAt(place),
    companions: () => aliases.changedCubes(project),
    saved() {
      tell(`Saved the model ${model.name}.`);
      go(inProject(project, "models", model.name.trim()));
    },
  });
  const trial = new Trial(place, check);
  const editing = { project, tables, aliases, check, trial };
  const suggestedName = () => freeName(lastPart(model.fact_table).toLowerCase(), others);
  model.name ||= suggestedName();
  dropFullList(new Schema(model, tables));
  const action = new Action();
  const text = () => textOf(new Schema(model, tables), aliases);
  const original = text();
  place.hasUnsavedWork = () => text() !== original;
  const save = () => check.save(text(), () => trial.doubts());

  /** @param {string} table */
  function setFact(table) {
    const follows = !place.name && model.name === suggestedName();
    model.fact_table = table;
    aliases.setFact(lastPart(table));
    model.name = follows ? suggestedName() : model.name;
  }

  return () => {
    const schema = new Schema(model, tables);
    const isFilledIn =
      model.lookups.every(hasKey) && (model.computed_columns ?? []).every((each) => each.columnName && each.expression);
    check.follow(model.name && model.fact_table && isFilledIn ? text() : "");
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
        ${card("Model", basics)}${joinsCard(editing, schema)}${rowsCard(editing, schema)}
        ${computedCard(schema, check, trial)}${publishedCard(schema, check)}
        ${check.rest("dimensions")}${trial.failure()}${action.failure()}
        <div class="actions">${submit("Save model", action.busy)}${trial.wayPast()}${button("JSON", () => showText("JSON", text()))}</div>
      </form>`;
  };
}

/** @type {Page} */
export function modelEditorPage(place) {
  const { project, name } = place;
  const noTables = () =>
    empty("table", "No tables yet", "A model needs a fact table.", button("Go to Data", inProject(project, "tables")));
  const form = new Remote(place, async () => {
    const [tables, model, others] = await Promise.all([
      tablesOf(project),
      name ? modelAt(place) : blankModel(place.search.get("fact") ?? ""),
      modelsOf(project),
    ]);
    return tables.length ? editor(place, model, tables, others) : noTables;
  });
  return () => [
    name
      ? heading(`Edit ${name}`, { up: [name, inProject(project, "models", name)] })
      : heading("New model", { up: ["Models", inProject(project, "models")] }),
    form.show((draw) => draw()),
  ];
}
