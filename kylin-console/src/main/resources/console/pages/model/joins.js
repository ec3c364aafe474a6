import { html } from "lit-html";
import { call } from "../../core/api.js";
import { lastPart, tableName } from "../../core/format.js";
import { freeName } from "../../ui/draft-check.js";
import { bind, fieldError, selectField, textField } from "../../ui/fields.js";
import { badge, button, card, iconButton, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";
import { trying } from "./trial.js";

/** @import { Editing } from "./editor.js" */
/** @import { Schema } from "./schema.js" */

/** The latest search for each join's key, and the key that it found. @type {WeakMap<Api.Lookup, { search: Action, key?: string }>} */
const guesses = new WeakMap();

/** @param {Api.Lookup} lookup */
const keyOf = ({ join }) => [...join.foreign_key, ...join.primary_key].map(lastPart).join();

/** @param {Api.Lookup} lookup */
export const hasKey = ({ join }) => [...join.foreign_key, ...join.primary_key].every(Boolean);

/**
 * Has the server guess the key too, by names and by data.
 * @type {(editing: Editing, schema: Schema, lookup: Api.Lookup, table: string) => void}
 */
function chooseTable({ project, aliases }, schema, lookup, table) {
  const { fact_table, fact_table_alias, lookups } = schema.model;
  const others = schema.tables.filter((each) => each !== lookup).map(({ alias }) => ({ name: alias }));
  lookup.table = table;
  aliases.set(lookup, freeName(lastPart(table), others));
  Object.assign(lookup.join, { primary_key: [""], foreign_key: [""] });
  const earlier = lookups.slice(0, lookups.indexOf(lookup)).filter(hasKey);
  const modelDescData = JSON.stringify({ name: "draft", fact_table, fact_table_alias, lookups: earlier });
  /** @type {{ search: Action, key?: string }} */
  const guess = { search: new Action() };
  guesses.set(lookup, guess);
  guess.search.run(async () => {
    /** @type {{ foreign_key: string, primary_key: string }[]} */
    const pairs = await call("POST", "/design/join_key", { project, modelDescData, table, reuse: true });
    // What the user has chosen meanwhile stays.
    if (pairs.length && guesses.get(lookup) === guess && keyOf(lookup) === ",") {
      lookup.join.foreign_key = pairs.map((pair) => pair.foreign_key);
      lookup.join.primary_key = pairs.map((pair) => `${lookup.alias}.${pair.primary_key}`);
      guess.key = keyOf(lookup);
    }
  });
}

/** @param {Api.Lookup} lookup */
function guessRemark(lookup) {
  const guess = guesses.get(lookup);
  if (guess?.key === keyOf(lookup)) {
    return html`<div class="finding quiet">${badge("Guess", "warning")}By the columns' names and values. Check it.</div>`;
  }
  return when(guess && keyOf(lookup) === ",", () =>
    guess?.search.busy
      ? trying("Looking for the key…")
      : html`<div class="finding quiet">No likely key was found, so choose it. ${guess?.search.error}</div>`,
  );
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

/** @type {(editing: Editing, schema: Schema) => Html} */
export function joinsCard(editing, schema) {
  const { tables, aliases, check, trial } = editing;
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
      set: (/** @type {string} */ name) => chooseTable(editing, schema, lookup, name),
    };
    const alias = {
      value: aliases.of(lookup),
      set: (/** @type {string} */ text) => aliases.set(lookup, text.toUpperCase()),
    };
    return html`
      <div class="inset stack" role="group" aria-label="Join ${index + 1}">
        <div class="line">
          <div class="fields join">
            ${selectField("Table", table, tables.map(tableName), { required: true, error: check.at(`lookups[${index}].table`) })}
            ${textField("Alias", alias, { required: true, disabled: !lookup.table, error: check.at(`lookups[${index}].alias`) })}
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
        ${keys(schema, lookup)}${guessRemark(lookup)}
        ${fieldError(check.at(`lookups[${index}]`))}${trial.show("join", lookup.alias)}${check.effectsAt(`lookups[${index}]`)}
      </div>`;
  };
  return card("Joins", [model.lookups.map(join), fieldError(check.at("lookups"))], {
    lead: "An inner join drops the fact rows that find no match. A left join keeps them. Only a lookup can have derived dimensions.",
    actions: button("Add join", add, { symbol: "plus-lg", disabled: !model.fact_table }),
  });
}
