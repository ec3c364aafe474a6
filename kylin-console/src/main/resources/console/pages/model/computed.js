import { html } from "lit-html";
import { bind, fieldError, selectField, textField } from "../../ui/fields.js";
import { button, card, iconButton } from "../../ui/parts.js";
import { keepListed } from "./published.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Trial } from "./trial.js" */

/** @type {(schema: Schema, check: DraftCheck, trial: Trial) => Html} */
export function computedCard(schema, check, trial) {
  const { model } = schema;
  const columns = model.computed_columns ?? [];
  const add = () => (model.computed_columns = [...columns, { columnName: "", expression: "" }]);
  /** @type {(column: Api.ComputedColumn, index: number) => Html} */
  const row = (column, index) => {
    const at = (/** @type {string} */ field) => check.at(`computed_columns[${index}].${field}`);
    /** @type {(field: "columnName" | "tableAlias") => (text: string) => void} */
    const rename = (field) => (text) => keepListed(schema, column, () => (column[field] = text));
    const name = { value: column.columnName, set: rename("columnName") };
    const owner = { value: schema.ownerOf(column), set: rename("tableAlias") };
    const type = { value: column.datatype ?? "", set: (/** @type {string} */ text) => (column.datatype = text) };
    const aliases = schema.tables.map(({ alias }) => alias);
    return html`
      <div class="inset stack" role="group" aria-label="Computed column ${index + 1}">
        <div class="line">
          <div class="fields">
            ${textField("Column name", name, { required: true, error: at("columnName") })}
            ${selectField("Of table", owner, aliases, { error: at("tableAlias") })}
            ${textField("Type", type, { placeholder: "The expression's", error: at("datatype") })}
          </div>
          ${iconButton("Remove this computed column", "trash", () => columns.splice(index, 1))}
        </div>
        ${textField("Expression", bind(column, "expression"), { required: true, error: at("expression") })}
        ${trial.show("computed_column", schema.idOfComputed(column))}
      </div>`;
  };
  return card("Computed columns", [columns.map(row), fieldError(check.at("computed_columns"))], {
    lead: "Each is an expression in the SQL of queries, such as PRICE * QTY. Cubes and queries use it like any column.",
    actions: button("Add computed column", add, { symbol: "plus-lg", disabled: !model.fact_table }),
  });
}
