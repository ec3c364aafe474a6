import { html } from "lit-html";
import { counted } from "../../core/format.js";
import { bind, fieldError, picker, textField } from "../../ui/fields.js";
import { button, card, iconButton, notice, when } from "../../ui/parts.js";
import { setIncludes } from "./draft.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft } from "./draft.js" */

/** @type {(draft: Draft, check: DraftCheck, group: Api.Group, index: number) => Html} */
function groupForm(draft, check, group, index) {
  const rule = group.select_rule;
  const at = `aggregation_groups[${index}]`;
  const ruled = [rule.mandatory_dims, ...rule.hierarchy_dims, ...rule.joint_dims].flat();
  /** A column is in one rule at most. @param {string[]} own */
  const free = (own) => draft.schema.choices(group.includes.filter((id) => own.includes(id) || !ruled.includes(id)));

  /** @type {(label: string, field: "hierarchy_dims" | "joint_dims") => Content} */
  const lists = (label, field) => {
    const filled = rule[field].filter((ids) => ids.length);
    return [...filled, []].map((ids, position) => {
      const set = (/** @type {string[]} */ chosen) => (rule[field] = filled.toSpliced(position, 1, chosen));
      return when(
        ids.length || !position || free([]).length,
        picker(`${label} ${position + 1}`, { value: ids, set }, free(ids), {
          error: check.at(`${at}.select_rule.${field}[${position}]`),
        }),
      );
    });
  };

  const cap = { value: String(rule.dim_cap || ""), set: (/** @type {string} */ text) => (rule.dim_cap = Number(text)) };
  return html`
    <div class="inset rules" role="group" aria-label="Group ${index + 1}">
      <div class="d-flex justify-content-between align-items-center">
        <h3>Group ${index + 1}</h3>
        ${iconButton("Remove this group", "trash", () => draft.groups.splice(index, 1), draft.groups.length === 1 && !draft.written.cuboids)}
      </div>
      ${picker(
        "Includes",
        { value: group.includes, set: (ids) => setIncludes(group, ids) },
        draft.schema.choices(draft.keys),
        {
          error: check.at(`${at}.includes`),
        },
      )}
      ${picker("Mandatory", bind(rule, "mandatory_dims"), free(rule.mandatory_dims), {
        error: check.at(`${at}.select_rule.mandatory_dims`),
      })}
      ${lists("Hierarchy", "hierarchy_dims")}${lists("Joint", "joint_dims")}
      ${textField("Most columns", cap, { type: "number", placeholder: "No cap", error: check.at(`${at}.select_rule.dim_cap`) })}
      ${fieldError(check.at(at))}
    </div>`;
}

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function groupsCard(draft, check) {
  const add = () =>
    draft.groups.push({
      includes: draft.keys,
      select_rule: { mandatory_dims: [], hierarchy_dims: [], joint_dims: [] },
    });
  const { written } = draft;
  const forget = button("Forget them", () => (written.cuboid_black_list = []), { small: true });
  const unlist = () => {
    written.cuboids = undefined;
    return draft.groups.length || add();
  };
  const listed = `This cube lists ${counted(written.cuboids?.length ?? 0, "cuboid")} outright, beside those of its groups.`;
  return card(
    "Aggregation groups",
    [
      when(written.cuboids, notice("info", listed, button("Forget the list", unlist, { small: true }))),
      when(
        written.cuboid_black_list?.length,
        notice(
          "info",
          "This cube also leaves out cuboids by their ids, which change their meaning with the row key.",
          forget,
        ),
      ),
      draft.groups.map((group, index) => groupForm(draft, check, group, index)),
      fieldError(check.at("aggregation_groups", "cuboids")),
    ],
    {
      lead: "A cuboid has all mandatory columns, a leading part of each hierarchy, and each joint wholly or not at all.",
      actions: button("Add group", add, { symbol: "plus-lg" }),
    },
  );
}
