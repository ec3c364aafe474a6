import { html } from "lit-html";
import { bind, fieldError, textField } from "../ui/fields.js";
import { button, card, iconButton } from "../ui/parts.js";

/**
 * The settings that a project or a cube has of its own.
 * @param {{ key: string, value: string }[]} overrides
 * @param {string} lead
 * @param {(field: string) => string} [errorAt]
 */
export function overridesCard(overrides, lead, errorAt = () => "") {
  const rows = overrides.map(
    (override, index) => html`
      <div class="line">
        ${textField("Setting", bind(override, "key"), { bare: true, placeholder: "kylin.cube.algorithm" })}
        ${textField("Value", bind(override, "value"), { bare: true, error: errorAt(`override_kylin_properties.${override.key}`) })}
        ${iconButton("Remove this override", "trash", () => overrides.splice(index, 1))}
      </div>`,
  );
  return card("Overrides", [rows, fieldError(errorAt("override_kylin_properties"))], {
    lead,
    actions: button("Add override", () => overrides.push({ key: "", value: "" }), { symbol: "plus-lg" }),
  });
}
