import { html } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { bind, checkbox, fieldError, switcher, textField } from "../../ui/fields.js";
import { card, iconButton, when } from "../../ui/parts.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Column } from "../model/schema.js" */

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function dimensionsCard(draft, check) {
  /** @type {(column: Column, ofLookup: boolean) => Html} */
  const row = ({ id, name, type, computed }, ofLookup) => {
    const uses = ofLookup && !computed ? ["Unused", "Normal", "Derived"] : ["Unused", "Normal"];
    return html`
      <div class="dimension">
        <span class="text-truncate">${name} <code>${type}</code></span>
        ${switcher(id, { value: draft.useOf(id), set: (use) => draft.setUse(id, use) }, uses)}
        ${fieldError(check.at(`dimensions[${draft.dimensions.findIndex((each) => each.id === id)}]`))}
      </div>`;
  };
  const tables = draft.schema.tables.map(({ alias, kind }) => {
    const columns = draft.schema.columns.filter((column) => column.alias === alias);
    const rows = columns.map((column) => row(column, kind === "LOOKUP"));
    return html`<div><h3>${alias}</h3><div class="dimensions">${rows}</div></div>`;
  });
  return card("Dimensions", [tables, fieldError(check.at("dimensions"))], {
    lead: "What queries filter and group by. A derived one comes from its lookup's key, and adds no cuboids.",
  });
}

/** @type {(draft: Draft, check: DraftCheck) => Html} */
export function rowKeyCard(draft, check) {
  const { rowKey } = draft;

  /** @type {(key: Api.KeyColumn, index: number) => Html} */
  function row(key, index) {
    const label = draft.schema.label(key.column);
    /** @param {number} step */
    const move = (step) => {
      const pressed = document.activeElement;
      rowKey.splice((index + step + rowKey.length) % rowKey.length, 0, ...rowKey.splice(index, 1));
      // Moving an element takes the focus from it.
      requestAnimationFrame(() => pressed instanceof HTMLElement && pressed.focus());
    };
    /** @param {boolean} on */
    const shardBy = (on) => rowKey.map((each) => (each.isShardBy = on && each === key));
    return html`
      <div class="key-column" role="group" aria-label="Row key column ${label}">
        <span class="quiet">${index + 1}</span><span class="text-truncate">${label}</span>
        ${textField("Encoding", bind(key, "encoding"), { bare: true })}
        ${checkbox("Shard by", { value: key.isShardBy ?? false, set: shardBy })}
        <span>${iconButton("Move up", "arrow-up", () => move(-1))}${iconButton("Move down", "arrow-down", () => move(1))}</span>
        ${fieldError(check.at(`rowkey.rowkey_columns[${index}]`))}
      </div>`;
  }

  // Drawn now, so that each takes its problem before the card does.
  const drawn = rowKey.map(row);
  const rows = html`<div>${repeat(
    rowKey,
    (key) => key.column,
    (_, index) => drawn[index],
  )}</div>`;
  return card("Row key", [when(rowKey.length, rows), fieldError(check.at("rowkey"))], {
    lead: "Put first the columns that queries filter on, then those with many values. The encoding dict suits any column.",
  });
}
