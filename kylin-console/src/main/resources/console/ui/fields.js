import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { iconButton, when } from "./parts.js";
import { worded } from "./wording.js";

/**
 * @typedef {object} Options
 * @property {string} [help]
 * @property {string} [error]
 * @property {boolean} [bare] whether only a screen reader gets the label
 * @property {boolean} [disabled]
 * @property {boolean} [required]
 * @property {string} [placeholder]
 * @property {string} [type]
 * @property {string} [autocomplete]
 *
 * @typedef {string | readonly [value: string, label: string]} Choice
 */

/**
 * A value that a field shows and changes.
 * @template T
 * @typedef {{ value: T, set: (value: T) => unknown }} Binding
 */

/**
 * @template T
 * @template {keyof T} K
 * @param {T} owner
 * @param {K} key
 * @returns {Binding<T[K]>}
 */
export const bind = (owner, key) => ({ value: owner[key], set: (value) => (owner[key] = value) });

/** @param {Event} event */
const control = (event) => /** @type {HTMLInputElement} */ (event.target);

/** @param {string | undefined} error */
export const fieldError = (error) =>
  error && html`<div class="field-error message" role="alert">${worded(error)}</div>`;

/** @type {(label: string, input: Html, options: Options) => Html} */
const field = (label, input, { help, error, bare }) => html`
  <div class="field">
    <label>${when(!bare, html`<span class="form-label">${label}</span>`)}${input}</label>
    ${fieldError(error) || (help && html`<div class="form-text">${help}</div>`)}
  </div>`;

/** @type {(label: string, binding: Binding<string>, options?: Options) => Html} */
export function textField(label, { value, set }, options = {}) {
  const input = html`
    <input class="form-control" type=${options.type ?? "text"} spellcheck="false" aria-label=${label}
      autocomplete=${options.autocomplete ?? "off"} placeholder=${options.placeholder ?? nothing}
      aria-invalid=${Boolean(options.error)} aria-description=${options.error || options.help || nothing}
      ?required=${options.required} ?disabled=${options.disabled} .value=${live(value)}
      @input=${(/** @type {Event} */ event) => set(control(event).value)}>`;
  return field(label, input, options);
}

/** @type {(label: string, binding: Binding<string>, choices: readonly Choice[], options?: Options) => Html} */
export function selectField(label, { value, set }, choices, options = {}) {
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  // A value that is not on offer must still be shown as what it is.
  if (!pairs.some(([offered]) => offered === value)) {
    pairs.unshift([value, value || (options.placeholder ?? "Choose…")]);
  }
  const select = html`
    <select class="form-select" aria-label=${label} aria-invalid=${Boolean(options.error)}
      aria-description=${options.error || options.help || nothing} ?required=${options.required}
      ?disabled=${options.disabled} @change=${(/** @type {Event} */ event) => set(control(event).value)}>
      ${pairs.map(([each, text]) => html`<option value=${each} .selected=${live(each === value)}>${text}</option>`)}
    </select>`;
  return field(label, select, options);
}

/** @type {(label: string, binding: Binding<boolean>) => Html} */
export const checkbox = (label, { value, set }) => html`
  <label class="check">
    <input class="form-check-input" type="checkbox" aria-label=${label} .checked=${live(value)}
      @change=${(/** @type {Event} */ event) => set(control(event).checked)}>
    ${label}
  </label>`;

/** @type {(label: string, binding: Binding<string>, choices: readonly string[]) => Html} */
export const switcher = (label, { value, set }, choices) => html`
  <div class="switcher" role="radiogroup" aria-label=${label}>
    ${choices.map(
      (choice) => html`
        <label><input type="radio" name=${label} .checked=${live(choice === value)} @change=${() => set(choice)}>${choice}</label>`,
    )}
  </div>`;

/**
 * An ordered choice of several values.
 * @type {(label: string, binding: Binding<string[]>, choices: readonly (readonly [string, string])[], options?: { error?: string }) => Html}
 */
export function picker(label, { value, set }, choices, { error } = {}) {
  const rest = choices.filter(([each]) => !value.includes(each));
  /** @param {string} chosen */
  const chip = (chosen) => {
    const text = choices.find(([each]) => each === chosen)?.[1] ?? chosen;
    const remove = () => set(value.filter((each) => each !== chosen));
    return html`<span class="chip">${text}${iconButton(`Remove ${text}`, "x", remove)}</span>`;
  };
  const add = { value: "", set: (/** @type {string} */ chosen) => set([...value, chosen]) };
  return html`
    <div class="field" role="group" aria-label=${label}>
      <span class="form-label">${label}</span>
      <div class="chips">
        ${value.map(chip)}${when(rest.length, selectField(`Add to ${label}`, add, rest, { bare: true, placeholder: "Add…" }))}
      </div>
      ${fieldError(error)}
    </div>`;
}
