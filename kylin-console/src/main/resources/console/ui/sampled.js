import { call } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { button, notice } from "./parts.js";
import { Action } from "./work.js";

/**
 * Keeps an answer in step with a draft and with its data, by one request at a time, since each may sample the source.
 * @template T
 */
export class Sampled {
  /** @type {T | undefined} */
  #value;
  #about = "";
  #due = false;
  #action = new Action();
  #running = Promise.resolve();
  #read;

  /**
   * @param {Place} place
   * @param {string} route
   * @param {string} field the one of the request that has the draft
   * @param {object} [more] its other fields
   */
  constructor(place, route, field, more) {
    // The server cannot tell when a database or a stream has changed, so each visit starts with a new sample.
    let reuse = false;
    /** @type {(text: string) => Promise<T>} */
    this.#read = (text) =>
      call("POST", route, { project: place.project, ...more, [field]: text, reuse }).finally(() => (reuse = true));
    addEventListener("focus", this.#askAgain, { signal: place.left });
  }

  #askAgain = () => {
    this.#due = true;
    redraw();
  };

  get busy() {
    return this.#action.busy;
  }

  /**
   * The answer about this draft, once there is one.
   * @param {string} text empty while there is nothing to ask about
   */
  about(text) {
    if (text && !this.busy && (this.#due || text !== this.#about)) {
      this.#value = text === this.#about ? this.#value : undefined;
      this.#about = text;
      this.#due = false;
      this.#running = this.#action.run(async () => (this.#value = await this.#read(text)));
    }
    return text === this.#about ? this.#value : undefined;
  }

  /**
   * The same, after waiting for it. There is none if the source could not be read.
   * @param {string} text
   */
  async settled(text) {
    while (this.about(text) === undefined && this.busy) {
      await this.#running;
    }
    return this.about(text);
  }

  /** @param {string} text */
  error(text) {
    return text === this.#about ? this.#action.error : "";
  }

  /** @param {string} text */
  failure(text) {
    return notice("warning", this.error(text), button("Try again", this.#askAgain, { small: true }));
  }
}
