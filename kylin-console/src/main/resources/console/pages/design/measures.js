import { html } from "lit-html";
import { lastPart } from "../../core/format.js";
import { bind, fieldError, picker, selectField, textField } from "../../ui/fields.js";
import { button, card, iconButton, when } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft, Measure } from "./draft.js" */

/** @type {[kind: string, label: string, furtherColumns?: string][]} */
const FUNCTIONS = [
  ["SUM", "Sum"],
  ["COUNT", "Count"],
  ["MIN", "Minimum"],
  ["MAX", "Maximum"],
  ["COUNT_DISTINCT", "Distinct, exact"],
  ["APPROX_COUNT_DISTINCT", "Distinct, approximate", "Together with"],
  ["TOP_N", "Top N", "Ranked keys"],
  ["PERCENTILE_APPROX", "Percentile"],
  ["STDDEV_SUM", "Standard deviation"],
  ["EXTENDED_COLUMN", "Extended column", "Extends to"],
  ["RAW", "Raw values"],
];

const EXPRESSION = "An expression…";

/** @param {Measure} measure */
const defaultName = ({ kind, parameters }) =>
  [kind, ...parameters.flatMap((text) => text.match(/[\p{L}\p{N}_.]+/gu) ?? []).map(lastPart)].join("_").slice(0, 60);

/**
 * A name that the user has not chosen follows the function. A type that they have not typed no longer holds, unless it
 * is the size of the same function.
 * @type {(measure: Measure, change: Partial<Measure>) => void}
 */
function redefine(measure, change) {
  const follows = measure.name === defaultName(measure);
  const isSize = !change.kind && !["SUM", "MIN", "MAX"].includes(measure.kind);
  const returnType = isSize || measure.typedReturnType ? measure.returnType : "";
  Object.assign(measure, change, { returnType, configuration: undefined });
  measure.name = follows ? defaultName(measure) : measure.name;
}

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function measuresCard(draft, check) {
  const columns = draft.schema.choices();

  /** @type {(measure: Measure, index: number) => Html} */
  function row(measure, index) {
    const [first = "", ...rest] = measure.parameters;
    const further = FUNCTIONS.find(([kind]) => kind === measure.kind)?.[2];
    const bare = index > 0;
    /** @param {string} kind */
    const setKind = (kind) => redefine(measure, { kind, parameters: measure.parameters.slice(0, 1) });
    /** @param {string[]} parameters */
    const setParameters = (parameters) => redefine(measure, { parameters });
    /** @type {[string, string][]} */
    const offered = measure.kind === "COUNT" ? [["1", "All rows"], ...columns] : columns;
    const typed = measure.typed || (first !== "" && !offered.some(([id]) => id === first));
    /** @param {string} id */
    const choose = (id) => {
      measure.typed = id === EXPRESSION;
      setParameters([measure.typed ? first : id, ...rest]);
    };
    /** @param {string} text */
    const type = (text) => {
      measure.typed = true;
      setParameters([text, ...rest]);
    };
    /** @param {string} returnType */
    const setReturnType = (returnType) => Object.assign(measure, { returnType, typedReturnType: true });
    const expression = () => html`
      <div class="expression">
        ${textField("Expression", { value: first, set: type }, { bare: true, placeholder: "PRICE * (1 - DISCOUNT)" })}
      </div>`;
    return html`
      <div class="measure" role="group" aria-label="Measure ${index + 1}">
        ${selectField(
          "Function",
          { value: measure.kind, set: setKind },
          FUNCTIONS.map(([kind, label]) => [kind, label]),
          { bare },
        )}
        ${selectField("Column", { value: typed ? EXPRESSION : first, set: choose }, [...offered, EXPRESSION], {
          bare,
          required: true,
        })}
        ${textField("Measure name", bind(measure, "name"), { bare, error: check.at(`measures[${index}].name`) })}
        ${textField(
          "Return type",
          { value: measure.returnType, set: setReturnType },
          {
            bare,
            placeholder: "Default",
            error: check.at(`measures[${index}].function.returntype`),
          },
        )}
        ${iconButton("Remove this measure", "trash", () => draft.measures.splice(index, 1))}
        ${when(typed, expression)}
        ${further && picker(further, { value: rest, set: (ids) => setParameters([first, ...ids]) }, columns)}
        ${fieldError(check.at(`measures[${index}]`))}
      </div>`;
  }

  const add = () => draft.measures.push({ name: "SUM", kind: "SUM", parameters: [], returnType: "" });
  return card(
    "Measures",
    [html`<div>${draft.measures.map(row)}</div>`, fieldError(check.at("measures", "hbase_mapping"))],
    {
      lead: "What queries aggregate: columns, or expressions as the queries spell them.",
      actions: button("Add measure", add, { symbol: "plus-lg" }),
    },
  );
}
