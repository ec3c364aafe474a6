import { html, nothing } from "lit-html";
import { worded } from "./wording.js";

/** @param {string} name one of Bootstrap's icons */
export const icon = (name) => html`<i class="bi bi-${name}" aria-hidden="true"></i>`;

/** @type {(condition: unknown, content: Content | (() => Content)) => Content} */
export const when = (condition, content) => (condition ? (typeof content === "function" ? content() : content) : null);

/**
 * @param {string} label
 * @param {string | (() => unknown)} action an address, or what to do
 * @param {{ look?: "primary" | "danger" | "plain", symbol?: string, disabled?: boolean, small?: boolean }} [options]
 */
export function button(label, action, { look = "plain", symbol, disabled = false, small = false } = {}) {
  const classes = `btn btn-${look === "danger" ? "plain text-danger-emphasis" : look} ${small ? "btn-sm" : ""}`;
  const content = html`${symbol && icon(symbol)}${label}`;
  return typeof action === "string"
    ? html`<a class=${classes} href=${action}>${content}</a>`
    : html`<button type="button" class=${classes} ?disabled=${disabled} @click=${action}>${content}</button>`;
}

/** @type {(label: string, symbol: string, action: () => unknown, disabled?: boolean) => Html} */
export const iconButton = (label, symbol, action, disabled = false) => html`
  <button type="button" class="btn btn-icon" aria-label=${label} title=${label} ?disabled=${disabled} @click=${action}>
    ${icon(symbol)}
  </button>`;

/** @type {(label: string, busy: boolean, look?: string, disabled?: boolean) => Html} */
export const submit = (label, busy, look = "primary", disabled = false) => html`
  <button class="btn btn-${look}" ?disabled=${busy || disabled}>${when(busy, spinner)}${label}</button>`;

/** @type {(action: () => unknown) => (event: Event) => void} */
export const onSubmit = (action) => (event) => {
  event.preventDefault();
  action();
};

/** @type {(title: string, more?: { up?: [string, string], badge?: Content, lead?: Content, actions?: Content }) => Html} */
export const heading = (title, { up, badge, lead, actions } = {}) => html`
  <header class="page-heading">
    <div>
      ${up && html`<a class="up" href=${up[1]}>${icon("chevron-left")}${up[0]}</a>`}
      <div class="d-flex align-items-center gap-2"><h1>${title}</h1>${badge}</div>
      ${lead && html`<p class="quiet mb-0">${lead}</p>`}
    </div>
    <div class="actions">${actions}</div>
  </header>`;

/** @type {(title: string, body: Content, more?: { lead?: Content, actions?: Content }) => Html} */
export const card = (title, body, { lead, actions } = {}) => html`
  <section class="card" aria-label=${title}>
    <header>
      <div><h2>${title}</h2>${lead && html`<p class="quiet mb-0">${lead}</p>`}</div>
      <div class="actions">${actions}</div>
    </header>
    ${body}
  </section>`;

/** @type {(symbol: string, title: string, text: Content, actions?: Content) => Html} */
export const empty = (symbol, title, text, actions) => html`
  <div class="card empty">
    ${icon(symbol)}<h2>${title}</h2><p class="quiet">${text}</p><div class="actions">${actions}</div>
  </div>`;

/** @type {(tone: "danger" | "warning" | "info", text: Content, action?: Content) => Content} */
export const notice = (tone, text, action) =>
  text &&
  html`
    <div class="alert alert-${tone}" role=${tone === "danger" ? "alert" : "note"}>
      ${icon(tone === "info" ? "info-circle" : "exclamation-triangle")}<div class="message">${worded(text)}</div>${action}
    </div>`;

/** @type {(text: string, tone: string) => Html} */
export const badge = (text, tone) => html`<span class="badge bg-${tone}-subtle text-${tone}-emphasis">${text}</span>`;

export const spinner = () => html`<span class="spinner-border spinner-border-sm" aria-hidden="true"></span>`;

/** @param {string} text */
export const waiting = (text = "Loading…") => html`<p class="waiting quiet" role="status">${spinner()}${text}</p>`;

/** @param {[label: string, value: Content, remark?: Content][]} all */
export const figures = (all) => html`
  <dl class="figures">
    ${all.map(([label, value, remark]) => html`<div><dt>${label}</dt><dd>${value}<small>${remark}</small></dd></div>`)}
  </dl>`;

/** @type {(label: string, all: [label: string, address: string][], current: string) => Html} */
export const tabs = (label, all, current) => html`
  <nav class="nav nav-underline" aria-label=${label}>
    ${all.map(
      ([text, address]) => html`
        <a class="nav-link ${text === current ? "active" : ""}" href=${address}
          aria-current=${text === current ? "page" : nothing}>${text}</a>`,
    )}
  </nav>`;

/**
 * @template T
 * @param {readonly T[]} rows
 * @param {[title: string, cell: (row: T, index: number) => Content, look?: "end" | "hidden-title" | "name" | "range"][]} columns
 */
export const table = (rows, columns) => html`
  <div class="table-responsive">
    <table class="table">
      <thead>
        <tr>${columns.map(([title, , look]) => html`<th scope="col" class=${look ?? ""}><span>${title}</span></th>`)}</tr>
      </thead>
      <tbody>
        ${rows.map(
          (row, index) =>
            html`<tr>${columns.map(([, cell, look]) => html`<td class=${look ?? ""}>${cell(row, index)}</td>`)}</tr>`,
        )}
      </tbody>
    </table>
  </div>`;

/**
 * A table with a card to itself.
 * @type {typeof table}
 */
export const tableCard = (rows, columns) => html`<div class="card">${table(rows, columns)}</div>`;

/** @type {(text: string, address: string) => Html} */
export const link = (text, address) => html`<a class="fw-medium" href=${address}>${text}</a>`;

/** @param {readonly Content[]} items */
export const list = (items) => html`<ul class="items">${items.map((item) => html`<li>${worded(item)}</li>`)}</ul>`;

/** @type {(label: string, text: string) => Html} */
export const code = (label, text) => html`<pre role="region" tabindex="0" aria-label=${label}>${text}</pre>`;
