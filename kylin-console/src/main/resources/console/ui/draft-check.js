import { html } from "lit-html";
import { call, messageOf, Refusal } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { ask } from "./dialog.js";
import { list, notice, when } from "./parts.js";
import { worded } from "./wording.js";

const TYPING_PAUSE = 300;
const RETRY_PAUSE = 2000;

/**
 * @typedef {object} Subject
 * @property {"model" | "cube"} kind
 * @property {object} opened the saved definition, as it was when its editing began
 * @property {() => Promise<object>} reload
 * @property {() => Promise<string[]>} companions the other definitions that must be saved together with it
 * @property {() => void} saved
 */

/**
 * A name to suggest for something new.
 * @type {(wanted: string, others: { name: string }[]) => string}
 */
export function freeName(wanted, others) {
  const taken = new Set(others.map(({ name }) => name.toLowerCase()));
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); number++) {
    name = `${wanted}_${number}`;
  }
  return name;
}

/** @param {string} text */
const base64 = (text) => btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));

/**
 * A note lists a cube's changes indented below its first line. They are folded away, so that what follows is read.
 * @param {string} message
 */
function warning(message) {
  const [first = "", ...rest] = message.split("\n");
  const changes = rest.filter((line) => line.startsWith("  "));
  const folded = html`<details><summary>${first.replace(/:$/, "")}</summary>${list(changes)}</details>`;
  return notice("warning", changes.length ? [folded, worded(rest.slice(changes.length).join("\n"))] : message);
}

/** Has the server judge a definition while it is edited, hands each problem to its field, and saves it. */
export class DraftCheck {
  /** @type {Api.Check | undefined} */
  result;
  /** The text that `result` is about. */
  checked = "";
  #text = "";
  #timer = 0;
  /** @type {Set<Api.Finding>} */
  #placed = new Set();
  #place;
  #subject;
  #opened;

  /**
   * @param {Place} place
   * @param {Subject} subject
   */
  constructor(place, subject) {
    this.#place = place;
    this.#subject = subject;
    this.#opened = JSON.stringify(subject.opened);
    place.left.addEventListener("abort", () => this.follow(""));
  }

  /**
   * Call it at the start of each drawing.
   * @param {string} text empty while there is too little to judge
   */
  follow(text) {
    this.#placed.clear();
    if (text !== this.#text) {
      this.#text = text;
      clearTimeout(this.#timer);
      if (text) {
        this.#timer = window.setTimeout(() => this.#judge(text), TYPING_PAUSE);
      } else {
        this.result = undefined;
      }
    }
  }

  /** @param {string} text */
  async #judge(text) {
    clearTimeout(this.#timer);
    this.#text = text;
    const { name, project } = this.#place;
    /** @type {Api.Check} */
    let result;
    try {
      const body = { project, text, creating: !name, with: await this.#subject.companions() };
      result = await call("POST", "/definitions/check", body);
    } catch (error) {
      result = { problems: [{ field: null, message: messageOf(error) }], notes: [] };
      if (text === this.#text && !(error instanceof Refusal)) {
        this.#timer = window.setTimeout(() => this.#judge(text), RETRY_PAUSE);
      }
    }
    if (text === this.#text) {
      this.result = result;
      this.checked = text;
      redraw();
    }
    return result;
  }

  /**
   * The problems at or below these fields that no earlier call has taken.
   * @param {string[]} fields
   */
  at(...fields) {
    return this.#take(this.result?.problems, fields).join("\n");
  }

  /**
   * Likewise what this field's change means for ready segments.
   * @param {string} field
   */
  effectsAt(field) {
    return this.#take(this.#notes(true), [field]).map(warning);
  }

  /**
   * The problems that no field has shown, and the notes. Call it after the fields.
   * @param {string} [explained] a field whose notes the page puts in its own words
   */
  rest(explained) {
    const unplaced = (/** @type {Api.Finding[]} */ all = []) =>
      all.filter((each) => !this.#placed.has(each)).map((each) => each.message);
    /** @type {(tone: "danger" | "info", messages: string[]) => Content} */
    const show = (tone, messages) => when(messages.length, () => notice(tone, list(messages)));
    return [
      show("danger", unplaced(this.result?.problems)),
      unplaced(this.#notes(true)).map(warning),
      show("info", unplaced(this.#notes(false).filter(({ field }) => field !== explained))),
    ];
  }

  /**
   * Saves the definition, unless it has problems. It asks first if there are doubts, or ready segments are concerned.
   * @param {string} text
   * @param {() => Promise<string[]>} [doubts]
   */
  async save(text, doubts = async () => []) {
    const { problems, notes } = await this.#judge(text);
    if (problems.length) {
      requestAnimationFrame(() => document.querySelector("main [role=alert]")?.scrollIntoView({ block: "center" }));
      return;
    }
    const warnings = [...(await doubts()), ...notes.filter((note) => note.segments).map((note) => note.message)];
    const { kind } = this.#subject;
    if (text !== this.#text) {
      throw new Error(`Nothing was saved, since you have edited the ${kind} meanwhile. Save it again.`);
    }
    if (!warnings.length) {
      await this.#store(text);
      return;
    }
    ask({
      title: `Save this ${kind}?`,
      body: () => warnings.map(warning),
      wide: true,
      confirm: ["Save anyway", () => this.#store(text)],
    });
  }

  /** @param {string} text */
  async #store(text) {
    const { name, project } = this.#place;
    const { kind, reload, companions, saved } = this.#subject;
    if (name && JSON.stringify(await reload()) !== this.#opened) {
      throw new Error(`The ${kind} ${name} has changed since you opened it. Open it anew, and edit it again.`);
    }
    const others = await companions();
    const files = [text, ...others].map((each, index) => ({ path: `${index}.json`, content: base64(each) }));
    await (others.length
      ? call("POST", "/definitions", { project, files })
      : call(name ? "PUT" : "POST", `/${kind}s`, { project, [`${kind}DescData`]: text }));
    this.#place.hasUnsavedWork = () => false;
    saved();
  }

  /** @param {boolean} ofSegments */
  #notes(ofSegments) {
    return (this.result?.notes ?? []).filter(({ segments = false }) => segments === ofSegments);
  }

  /** @type {(all: Api.Finding[] | undefined, fields: string[]) => string[]} */
  #take(all = [], fields) {
    const within = (/** @type {Api.Finding} */ { field }) =>
      fields.some((each) => field === each || field?.startsWith(`${each}.`) || field?.startsWith(`${each}[`));
    const found = all.filter((finding) => within(finding) && !this.#placed.has(finding));
    for (const finding of found) {
      this.#placed.add(finding);
    }
    return found.map((finding) => finding.message);
  }
}
