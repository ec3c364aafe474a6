import { call, messageOf } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { list, notice, when } from "./parts.js";

const TYPING_PAUSE = 300;

/** Has the server judge a definition while it is edited, and hands each problem to its field. */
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
  #hasChanged;

  /**
   * @param {Place} place
   * @param {object} opened the definition as the editor was given it
   * @param {() => Promise<object>} reload
   */
  constructor(place, opened, reload) {
    this.#place = place;
    const before = JSON.stringify(opened);
    this.#hasChanged = async () => JSON.stringify(await reload()) !== before;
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
        this.#timer = window.setTimeout(() => this.now(text), TYPING_PAUSE);
      } else {
        this.result = undefined;
      }
    }
  }

  /** @param {string} text */
  async now(text) {
    clearTimeout(this.#timer);
    this.#text = text;
    /** @type {Api.Check} */
    const result = await call("POST", "/definitions/check", { project: this.#place.project, text }).catch((error) => ({
      problems: [{ field: null, message: messageOf(error) }],
      notes: [],
    }));
    if (!this.#place.name && result.outcome && result.outcome !== "created") {
      result.problems.push({ field: "name", message: "This name is taken. Choose another." });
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
    const within = (/** @type {Api.Finding} */ { field }) =>
      fields.some((each) => field === each || field?.startsWith(`${each}.`) || field?.startsWith(`${each}[`));
    const found = this.#unplaced().filter(within);
    for (const problem of found) {
      this.#placed.add(problem);
    }
    return found.map((problem) => problem.message).join("\n");
  }

  /**
   * The problems that no field has shown, and the notes. Call it after the fields.
   * @param {string} [explained] a field whose notes the page puts in its own words
   */
  rest(explained) {
    const notes = (this.result?.notes ?? []).filter(({ field }) => field !== explained);
    /** @type {(tone: "danger" | "info", all: Api.Finding[]) => Content} */
    const show = (tone, all) => when(all.length, () => notice(tone, list(all.map((each) => each.message))));
    return [show("danger", this.#unplaced()), show("info", notes)];
  }

  /**
   * Saves a model or a cube, unless it has problems.
   * @param {"model" | "cube"} kind
   * @param {string} text
   */
  async save(kind, text) {
    const { problems } = await this.now(text);
    if (problems.length) {
      requestAnimationFrame(() => document.querySelector("main [role=alert]")?.scrollIntoView({ block: "center" }));
      return false;
    }
    const { name, project } = this.#place;
    if (name && (await this.#hasChanged())) {
      throw new Error(`The ${kind} ${name} has changed since you opened it. Reload the page, and edit it again.`);
    }
    await call(name ? "PUT" : "POST", `/${kind}s`, { project, [`${kind}DescData`]: text });
    this.#place.hasUnsavedWork = () => false;
    return true;
  }

  #unplaced() {
    return (this.result?.problems ?? []).filter((problem) => !this.#placed.has(problem));
  }
}
