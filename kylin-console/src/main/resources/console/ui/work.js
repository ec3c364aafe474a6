import { messageOf } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { button, notice, waiting } from "./parts.js";

/**
 * What a page reads from the server, with its loading and error states.
 * @template T
 */
export class Remote {
  /** @type {T | undefined} */
  value;
  error = "";
  #latest = 0;
  #timer = 0;
  #left;
  #read;
  #pause;

  /**
   * @param {Place} place
   * @param {() => Promise<T>} read
   * @param {(value: T) => number} [pause] the milliseconds until it is read again
   */
  constructor(place, read, pause) {
    this.#left = place.left;
    this.#read = read;
    this.#pause = pause;
    this.reload();
  }

  reload = async () => {
    clearTimeout(this.#timer);
    if (this.#left.aborted) {
      return;
    }
    const turn = ++this.#latest;
    const [outcome] = await Promise.allSettled([this.#read()]);
    if (turn === this.#latest) {
      this.error = outcome.status === "rejected" ? messageOf(outcome.reason) : "";
      if (outcome.status === "fulfilled") {
        this.value = outcome.value;
        this.#timer = this.#pause ? window.setTimeout(this.reload, this.#pause(outcome.value)) : 0;
      }
      redraw();
    }
  };

  /**
   * @param {(value: T) => Content} draw
   * @param {string} [meanwhile]
   * @returns {Content}
   */
  show(draw, meanwhile) {
    return [
      notice("danger", this.error, button("Try again", this.reload, { small: true })),
      this.value !== undefined ? draw(this.value) : this.error ? null : waiting(meanwhile),
    ];
  }
}

/** Something that the user has asked for, which takes time and may be refused. */
export class Action {
  busy = false;
  error = "";

  /** @param {() => Promise<unknown>} work */
  async run(work) {
    if (this.busy) {
      return;
    }
    this.busy = true;
    this.error = "";
    redraw();
    try {
      await work();
    } catch (error) {
      this.error = messageOf(error);
    }
    this.busy = false;
    redraw();
  }

  failure() {
    return notice("danger", this.error);
  }
}
