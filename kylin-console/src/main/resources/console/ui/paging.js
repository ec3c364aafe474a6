import { html } from "lit-html";
import { moment } from "../core/format.js";
import { button, tableCard, when } from "./parts.js";

const PAGE_SIZE = 50;

/** How many rows to ask for. The one too many shows whether there is another page. */
export const PAGE_LIMIT = PAGE_SIZE + 1;

/**
 * One page of a list that has its newest row first.
 * @template T
 * @param {readonly T[]} rows
 * @param {number} offset
 * @param {(offset: number) => string} addressAt
 * @param {Parameters<typeof tableCard<T>>[1]} columns
 */
export const pagedTable = (rows, offset, addressAt, columns) => html`
  ${tableCard(rows.slice(0, PAGE_SIZE), columns)}
  <div class="actions">
    ${when(offset > 0, button("Newer", addressAt(Math.max(0, offset - PAGE_SIZE))))}
    ${when(rows.length > PAGE_SIZE, button("Older", addressAt(offset + PAGE_SIZE)))}
  </div>`;

/** @type {(millis: number, user: string) => Html} */
export const whenAndWho = (millis, user) =>
  html`<span class="text-nowrap">${moment(millis)}</span><div class="quiet">${user}</div>`;
