import { html } from "lit-html";
import { DAY } from "../../core/format.js";
import { bind, textField } from "../../ui/fields.js";
import { card } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft } from "./draft.js" */

const NO_DAYS = {
  auto_merge_time_ranges: "Give numbers of days, such as 7, 28.",
  volatile_range: "Give a number of days, such as 3.",
  retention_range: "Give a number of days that is at least an hour, such as 30. Leave it empty to keep everything.",
};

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
    // The server counts milliseconds.
    const error = check.at(field).replace(/.*(milliseconds|whole number)[\s\S]*/, NO_DAYS[field]);
    return textField(label, { value, set }, { help, placeholder: "None", error });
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
      </div>
      ${check.effectsAt("retention_range")}`,
  );
}
