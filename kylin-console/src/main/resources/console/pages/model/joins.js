import { html } from "lit-html";
import { lastPart, tableName } from "../../core/format.js";
import { bind, fieldError, selectField, textField } from "../../ui/fields.js";
import { button, card, iconButton } from "../../ui/parts.js";
import { Schema } from "./schema.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */

/**
 * Rewrites the model's references to a table whose alias changes.
 * @type {(model: Api.Model, lookup: Api.Lookup, alias: string) => void}
 */
function rename(model, lookup, alias) {
  const prefix = `${lookup.alias}.`;
  // While it is typed, an alias may pass through another table's, whose references must stay.
  const shared =
    model.fact_table_alias === lookup.alias ||
    model.lookups.some((other) => other !== lookup && other.alias === lookup.alias);
  /** @param {string} id */
  const renamed = (id) => (!shared && id.startsWith(prefix) ? `${alias}.${lastPart(id)}` : id);
  for (const { join } of model.lookups) {
    join.foreign_key = join.foreign_key.map(renamed);
  }
  lookup.join.primary_key = lookup.join.primary_key.map((id) => id && `${alias}.${lastPart(id)}`);
  model.partition_desc.partition_date_column &&= renamed(model.partition_desc.partition_date_column);
  lookup.alias = alias;
}

/**
 * Guesses the key too: the table's first column whose name the model has already.
 * @type {(schema: Schema, lookup: Api.Lookup, table: string, tables: Api.Table[]) => void}
 */
function chooseTable(schema, lookup, table, tables) {
  const others = schema.tables.filter((each) => each !== lookup).map((each) => each.alias);
  const alias = others.includes(lastPart(table)) ? `${lastPart(table)}_${others.length + 1}` : lastPart(table);
  const [guess] = Schema.columnsOf(alias, table, tables).flatMap((own) =>
    schema.columns
      .filter((other) => other.alias !== lookup.alias && other.name === own.name)
      .map((other) => ({ own, other })),
  );
  Object.assign(lookup, { table, alias });
  Object.assign(lookup.join, { primary_key: [guess?.own.id ?? ""], foreign_key: [guess?.other.id ?? ""] });
}

/** @type {(schema: Schema, lookup: Api.Lookup) => Html} */
function keys(schema, { alias, join }) {
  const ids = (/** @type {boolean} */ own) =>
    schema.columns.filter((each) => (each.alias === alias) === own).map((each) => each.id);
  /** @type {(list: string[], index: number) => import("../../ui/fields.js").Binding<string>} */
  const item = (list, index) => ({ value: list[index] ?? "", set: (id) => (list[index] = id) });
  /** @param {number} index */
  const remove = (index) => [join.primary_key, join.foreign_key].map((list) => list.splice(index, 1));
  const add = () => [join.primary_key, join.foreign_key].map((list) => list.push(""));
  return html`
    ${join.primary_key.map(
      (_, index) => html`
        <div class="line">
          ${selectField(`Foreign key ${index + 1}`, item(join.foreign_key, index), ids(false), { bare: true, required: true })}
          <span class="quiet pt-1">=</span>
          ${selectField(`Primary key ${index + 1}`, item(join.primary_key, index), ids(true), { bare: true, required: true })}
          ${index ? iconButton("Remove this key column", "x-lg", () => remove(index)) : iconButton("Add a key column", "plus-lg", add)}
        </div>`,
    )}`;
}

/** @type {(schema: Schema, tables: Api.Table[], check: DraftCheck) => Html} */
export function joinsCard(schema, tables, check) {
  const { model } = schema;
  const add = () =>
    model.lookups.push({
      table: "",
      alias: "",
      kind: "LOOKUP",
      join: { type: "inner", primary_key: [""], foreign_key: [""] },
    });
  /** @type {(lookup: Api.Lookup, index: number) => Html} */
  const join = (lookup, index) => {
    const table = {
      value: lookup.table,
      set: (/** @type {string} */ name) => chooseTable(schema, lookup, name, tables),
    };
    const alias = {
      value: lookup.alias,
      set: (/** @type {string} */ text) => rename(model, lookup, text.toUpperCase()),
    };
    return html`
      <div class="inset stack" role="group" aria-label="Join ${index + 1}">
        <div class="line">
          <div class="fields join">
            ${selectField("Table", table, tables.map(tableName), { required: true, error: check.at(`lookups[${index}].table`) })}
            ${textField("Alias", alias, { required: true, error: check.at(`lookups[${index}].alias`) })}
            ${selectField("Join", bind(lookup.join, "type"), [
              ["inner", "Inner"],
              ["left", "Left"],
            ])}
            ${selectField("Kind", bind(lookup, "kind"), [
              ["LOOKUP", "Lookup"],
              ["FACT", "Fact"],
            ])}
          </div>
          ${iconButton("Remove this join", "trash", () => model.lookups.splice(index, 1))}
        </div>
        ${keys(schema, lookup)}${fieldError(check.at(`lookups[${index}]`))}
      </div>`;
  };
  return card("Joins", [model.lookups.map(join), fieldError(check.at("lookups"))], {
    lead: "An inner join drops the fact rows that find no match. A left join keeps them. Only a lookup can have derived dimensions.",
    actions: button("Add join", add, { symbol: "plus-lg", disabled: !model.fact_table }),
  });
}
