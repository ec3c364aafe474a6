import { fieldError, picker, switcher } from "../../ui/fields.js";
import { card, notice, when } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft } from "./draft.js" */

const NONE = "None";
const CHOSEN = "Chosen columns";
const ALL = "All published columns";

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function rowsCard(draft, check) {
  const { written, schema } = draft;
  const kept = written.keep_rows;
  const mode = Array.isArray(kept) ? CHOSEN : String(kept).toLowerCase() === "true" ? ALL : NONE;
  /** @param {string} choice */
  const setMode = (choice) => {
    written.keep_rows = choice === CHOSEN ? [] : choice === ALL || undefined;
    written.sort_rows_by = choice === NONE ? undefined : written.sort_rows_by;
  };
  /** @type {(label: string, field: "keep_rows" | "sort_rows_by") => Html} */
  const columns = (label, field) => {
    const listed = written[field];
    const value = Array.isArray(listed) ? listed.map((name) => schema.idOf(name)) : [];
    return picker(label, { value, set: (ids) => (written[field] = ids) }, schema.choices(), {
      error: check
        .at(field)
        .replace("This list needs at least one entry.", "Choose at least one column.")
        .replace("Add it to keep_rows.", "Keep it, or sort by another."),
    });
  };
  return card(
    "Rows",
    [
      switcher("Keep rows", { value: mode, set: setMode }, [NONE, CHOSEN, ALL]),
      when(mode === CHOSEN, () => columns("Besides the dimensions", "keep_rows")),
      when(mode !== NONE, () => [
        columns("Sort by", "sort_rows_by"),
        notice("warning", "This publishes single rows: whoever may query the project can list them."),
      ]),
      fieldError(check.at("keep_rows", "sort_rows_by")),
    ],
    { lead: "Keep the rows to answer what no cuboid can: details, medians, and filters on any kept column." },
  );
}
