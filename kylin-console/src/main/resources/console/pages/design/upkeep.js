import { html } from "lit-html";
import { DAY } from "../../core/format.js";
import { bind, fieldError, textField } from "../../ui/fields.js";
import { button, card, iconButton } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft } from "./draft.js" */

/** What was typed, which a number would not give back: "7, " or "0.". @type {WeakMap<Draft, Record<string, string>>} */
const typed = new WeakMap();

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function upkeepCard(draft, check) {
  const { written } = draft;
  const texts = typed.get(draft) ?? {};
  typed.set(draft, texts);

  /** @type {(label: string, field: "auto_merge_time_ranges" | "volatile_range" | "retention_range", help: string) => Html} */
  function days(label, field, help) {
    const value =
      texts[field] ??
      [written[field]]
        .flat()
        .filter(Boolean)
        .map((millis) => millis / DAY)
        .join(", ");
    /** @param {string} text */
    const set = (text) => {
      texts[field] = text;
      const isList = Array.isArray(written[field]);
      // What is not a number goes as it is, for the server to refuse at this field.
      const lengths = (isList ? text.split(/[\s,]+/).filter(Boolean) : [text]).map((each) =>
        Number.isFinite(Number(each)) ? Math.round(Number(each) * DAY) : each,
      );
      Object.assign(written, { [field]: isList ? lengths : lengths[0] });
    };
    return textField(label, { value, set }, { help, placeholder: "None", error: check.at(field) });
  }

  return card(
    "Auto-merge and retention",
    html`
      <div class="fields pairs">
        ${textField("First segment starts", bind(draft, "start"), {
          placeholder: "1970-01-01",
          help: "In UTC.",
          error: check.at("partition_date_start"),
        })}
        ${days("Merge into, in days", "auto_merge_time_ranges", "Such as 7, 28.")}
        ${days("Leave unmerged, in days", "volatile_range", "The latest ones.")}
        ${days("Keep, in days", "retention_range", "Older segments go.")}
      </div>`,
  );
}

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function overridesCard(draft, check) {
  const rows = draft.overrides.map(
    (override, index) => html`
      <div class="line">
        ${textField("Setting", bind(override, "key"), { bare: true, placeholder: "kylin.cube.algorithm" })}
        ${textField("Value", bind(override, "value"), { bare: true, error: check.at(`override_kylin_properties.${override.key}`) })}
        ${iconButton("Remove this override", "trash", () => draft.overrides.splice(index, 1))}
      </div>`,
  );
  return card("Overrides", [rows, fieldError(check.at("override_kylin_properties"))], {
    lead: "Settings of kylin.properties, for this cube alone.",
    actions: button("Add override", () => draft.overrides.push({ key: "", value: "" }), { symbol: "plus-lg" }),
  });
}
