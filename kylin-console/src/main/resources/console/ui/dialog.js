import { html } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { ref } from "lit-html/directives/ref.js";
import { isIdle } from "../core/presence.js";
import { redraw } from "../core/redraw.js";
import { button, code, iconButton, onSubmit, submit } from "./parts.js";
import { worded } from "./wording.js";
import { Action } from "./work.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {(action: Action) => Content} body it may show a refusal at its field, by `action.errorAt`
 * @property {[label: string, work: () => Promise<unknown>]} [confirm] a refusal keeps the dialog open
 * @property {() => boolean} [ready] whether the body says all that the user must know to confirm
 * @property {() => void} [closed]
 * @property {boolean} [destructive]
 * @property {boolean} [wide]
 */

/** @type {(Question & { action: Action }) | null} */
let open = null;

/** @type {{ text: string, lasting: boolean } | null} */
let message = null;

/** @param {Question} question */
export function ask(question) {
  open?.closed?.();
  open = { ...question, action: new Action() };
  redraw();
}

/** @type {(title: string, text: string) => void} */
export const showText = (title, text) => ask({ title, wide: true, body: () => code(title, text) });

export function closeDialog() {
  document.querySelector("dialog")?.close();
  open?.closed?.();
  open = null;
  redraw();
}

/**
 * Says that something is done. With remarks, the message stays until it is dismissed.
 * @type {(text: string, remarks?: string[]) => void}
 */
export function tell(text, remarks = []) {
  const told = { text: [text, ...remarks].join("\n"), lasting: remarks.length > 0 };
  message = told;
  redraw();
  setTimeout(() => {
    message = message === told && !told.lasting ? null : message;
    redraw();
  }, 6000);
}

/** @param {Element | undefined} element */
function showModal(element) {
  // It is not in the page until this drawing ends.
  queueMicrotask(() => element instanceof HTMLDialogElement && element.isConnected && element.showModal());
}

/** @param {Question & { action: Action }} question */
function dialog(question) {
  const { title, body, confirm, ready = () => true, destructive, wide, action } = question;
  const close = () => open === question && closeDialog();
  return html`
    <dialog class=${wide ? "wide" : ""} aria-label=${title} ${ref(showModal)} @close=${close}>
      <form @input=${() => action.forget()} @submit=${onSubmit(() => confirm && ready() && action.run(() => confirm[1]().then(close)))}>
        <h2>${title}</h2>
        <div class="stack">${body(action)}${action.failure()}</div>
        <footer class="actions">
          ${button(confirm ? "Back" : "Close", close)}
          ${confirm && submit(confirm[0], action.busy, destructive ? "danger" : "primary", !ready())}
        </footer>
      </form>
    </dialog>`;
}

export function overlays() {
  const dismiss = iconButton("Dismiss", "x-lg", () => (message = null));
  const told = isIdle()
    ? html`<div class="message pe-2">This page is not kept up to date while nobody uses it. Move the pointer or press a key.</div>`
    : message && html`<div class="message">${worded(message.text)}</div>${dismiss}`;
  return html`
    ${keyed(open, open && dialog(open))}
    <div role="status">${told && html`<div class="told">${told}</div>`}</div>`;
}
