import { html } from "lit-html";
import { lastPart } from "../../core/format.js";
import { checkbox, picker } from "../../ui/fields.js";
import { card, notice, when } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Schema } from "./schema.js" */

/** @type {(schema: Schema) => string[]} */
const listedIds = (schema) =>
  (schema.model.dimensions ?? [])
    .flatMap((each) =>
      typeof each === "string" ? each : (each.columns ?? []).map((column) => `${each.table}.${lastPart(column)}`),
    )
    .map((written) => schema.idOf(written));

/**
 * Every table has an entry, so that choosing no column is still a list.
 * @type {(schema: Schema, ids: string[]) => Api.Model["dimensions"]}
 */
const byTable = ({ tables, columns }, ids) =>
  tables
    .filter(({ table }) => table)
    .map(({ alias }) => ({
      table: alias,
      columns: columns.filter((each) => each.alias === alias && ids.includes(each.id)).map(({ name }) => name),
    }));

/**
 * The server gives a model that lists no columns with a list of them all, which would break it when one of them goes.
 * @param {Schema} schema
 */
export function dropFullList(schema) {
  const { model, columns } = schema;
  const ids = listedIds(schema);
  if (!model.metrics?.length && (!model.dimensions?.length || columns.every(({ id }) => ids.includes(id)))) {
    model.dimensions = undefined;
  }
}

/** @type {(schema: Schema) => Api.Model["dimensions"]} */
export const dimensionsOf = (schema) => schema.model.dimensions && byTable(schema, listedIds(schema));

/** Renamed ones that were listed, since a name passes through others as it is typed. @type {WeakMap<object, boolean>} */
const wasListed = new WeakMap();

/**
 * Renames a computed column, and leaves it as published as it was.
 * @type {(schema: Schema, column: Api.ComputedColumn, rename: () => void) => void}
 */
export function keepListed(schema, column, rename) {
  const { model } = schema;
  const isOwn = (/** @type {string} */ id) =>
    !id.endsWith(".") &&
    !schema.columns.some((each) => each.id === id && !each.computed) &&
    !model.computed_columns?.some((other) => other !== column && schema.idOfComputed(other) === id);
  const old = schema.idOfComputed(column);
  let ids = listedIds(schema);
  if (isOwn(old)) {
    wasListed.set(column, ids.includes(old));
    ids = ids.filter((id) => id !== old);
  }
  rename();
  const id = schema.idOfComputed(column);
  model.dimensions &&= wasListed.get(column) && isOwn(id) ? [...ids, id] : ids;
}

/** @type {(schema: Schema, check: DraftCheck) => Html} */
export function publishedCard(schema, check) {
  const { model } = schema;
  const lists = {
    value: Boolean(model.dimensions),
    set: (/** @type {boolean} */ on) => Object.assign(model, { dimensions: on ? [] : undefined, metrics: [] }),
  };
  const dimensions = {
    value: listedIds(schema).filter((id) => schema.columns.some((column) => column.id === id)),
    set: (/** @type {string[]} */ ids) => (model.dimensions = byTable(schema, ids)),
  };
  const metrics = {
    value: (model.metrics ?? []).map((written) => schema.idOf(written)),
    set: (/** @type {string[]} */ ids) => (model.metrics = ids),
  };
  const whole = "This model lists no columns, so every user of the project can read its tables whole.";
  return card(
    "Published columns",
    html`
      ${when(!lists.value, notice("warning", whole))}
      ${checkbox("Publish only some columns", lists)}
      ${when(lists.value, () => [
        picker("Listed columns", dimensions, schema.choices(), { error: check.at("dimensions") }),
        when(metrics.value.length, () => picker("Metrics", metrics, schema.choices(), { error: check.at("metrics") })),
      ])}`,
    {
      lead: "Users who are not admins see the listed columns, and those that the model's joins, partition, filter and cubes use.",
    },
  );
}
