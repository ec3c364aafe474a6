import { messageOf, Refusal } from "../core/api.js";
import { isWatched, presence } from "../core/presence.js";
import { redraw } from "../core/redraw.js";
import { button, notice, waiting, when } from "./parts.js";

const TYPING_PAUSE = 300;
const FIRST_RETRY = 500;
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/** The pause of a list that others may change. A form has none, as reading it again would lose its edits. */
export const LIVE = () => 5000;

/**
 * What a page reads from the server, with its loading and error states. A read that fails is tried again until the
 * server answers, so every page recovers by itself from a lost network or a restart.
 * @template T
 */
export class Remote {
  /** @type {T | undefined} */
  value;
  error = "";
  /** @type {Refusal | undefined} */
  refusal;
  busy = false;
  #readAt = 0;
  #failures = 0;
  #latest = 0;
  #timer = 0;
  #left;
  #read;
  #pause;

  /**
   * @param {Pick<Place, "left">} place
   * @param {() => Promise<T>} read
   * @param {(value: T) => number} [pause] the milliseconds until it is read again
   */
  constructor(place, read, pause) {
    this.#left = place.left;
    this.#read = read;
    this.#pause = pause;
    const hurry = () => this.#timer && isWatched() && this.reload();
    presence.addEventListener("back", hurry, { signal: place.left });
    addEventListener("online", hurry, { signal: place.left });
    document.addEventListener("visibilitychange", hurry, { signal: place.left });
    this.reload();
  }

  reload = async () => {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.#left.aborted) {
      return;
    }
    const turn = ++this.#latest;
    this.busy = true;
    const [outcome] = await Promise.allSettled([this.#read()]);
    if (turn === this.#latest) {
      const wait = outcome.status === "fulfilled" ? this.#accept(outcome.value) : this.#fail(outcome.reason);
      // A tab that is out of sight or idle asks nothing until someone is back.
      this.#timer = wait ? window.setTimeout(() => (isWatched() ? this.reload() : redraw()), wait) : 0;
      this.busy = false;
      redraw();
    }
  };

  /** @param {T} value */
  #accept(value) {
    Object.assign(this, { value, error: "", refusal: undefined });
    this.#readAt = Date.now();
    this.#failures = 0;
    return this.#pause?.(value);
  }

  /** @param {unknown} error */
  #fail(error) {
    this.error = messageOf(error);
    this.refusal = error instanceof Refusal ? error : undefined;
    if (this.refusal && !["failed", "busy"].includes(this.refusal.code)) {
      // What the server now denies, such as a cube that was dropped, must not stay on the page.
      this.value = undefined;
      return this.#pause && LIVE();
    }
    // A read that made the server fail may be a costly one.
    return Math.min(FIRST_RETRY * 2 ** this.#failures++, this.refusal ? 60_000 : LIVE());
  }

  /** The time of day at which `value` was read. */
  get readAt() {
    return CLOCK.format(this.#readAt);
  }

  failure() {
    const age = this.value === undefined ? "" : `\nWhat you see is from ${this.readAt}. This page keeps trying.`;
    const again = when(this.refusal?.code !== "needs_force", button("Try again", this.reload, { small: true }));
    return notice("danger", this.error && this.error + age, again);
  }

  /**
   * @param {(value: T) => Content} draw
   * @param {string} [meanwhile]
   * @returns {Content}
   */
  show(draw, meanwhile) {
    return [this.failure(), this.value !== undefined ? draw(this.value) : this.error ? null : waiting(meanwhile)];
  }
}

/**
 * The server's word on what a request would do, which follows the request while it is edited.
 * @template T
 */
export class DryRun {
  /** @type {{ of: string, leave: AbortController, answer: Remote<T> } | undefined} */
  #latest;
  #placed = false;
  #request;
  #read;

  /**
   * @param {() => unknown} request all that the answer depends on
   * @param {() => Promise<T>} read
   */
  constructor(request, read) {
    this.#request = request;
    this.#read = read;
  }

  /** Always about the request as it is now. */
  get #answer() {
    const of = JSON.stringify(this.#request()) ?? "";
    if (this.#latest?.of !== of) {
      const pause = this.#latest ? TYPING_PAUSE : 0;
      this.stop();
      const leave = new AbortController();
      const read = async () => {
        await new Promise((resume) => setTimeout(resume, pause));
        leave.signal.throwIfAborted();
        return this.#read();
      };
      this.#placed = false;
      this.#latest = { of, leave, answer: new Remote({ left: leave.signal }, read) };
    }
    return this.#latest.answer;
  }

  get value() {
    return this.#answer.value;
  }

  get refusal() {
    return this.#answer.refusal;
  }

  /**
   * The refusal, if this field of the request is at fault. `show` then leaves it out.
   * @param {string} field
   */
  errorAt(field) {
    const { refusal } = this;
    this.#placed ||= refusal?.field === field;
    return refusal?.field === field ? refusal.message : undefined;
  }

  /** @param {(value: T) => Content} draw */
  show(draw) {
    const answer = this.#answer;
    return answer.refusal && this.#placed ? null : answer.show(draw, "Asking the server what this would do…");
  }

  stop() {
    this.#latest?.leave.abort();
  }
}

function focusFault() {
  const field = (document.querySelector("dialog") ?? document).querySelector("[aria-invalid=true]");
  return field instanceof HTMLElement && field.focus();
}

/** Something that the user has asked for, which takes time and may be refused. */
export class Action {
  busy = false;
  error = "";
  /** @type {string | null} */
  #field = null;
  #placed = false;

  /** @param {() => Promise<unknown>} work */
  async run(work) {
    if (this.busy) {
      return;
    }
    this.busy = true;
    this.forget();
    redraw();
    try {
      await work();
    } catch (error) {
      this.error = messageOf(error);
      this.#field = error instanceof Refusal ? error.field : null;
    }
    this.busy = false;
    redraw();
    requestAnimationFrame(() => this.#placed && focusFault());
  }

  forget() {
    this.error = "";
    this.#field = null;
    this.#placed = false;
  }

  /**
   * The refusal, if this field of the request is at fault. `failure` then leaves it out.
   * @param {string} field
   */
  errorAt(field) {
    this.#placed ||= this.#field === field;
    return this.#field === field ? this.error : undefined;
  }

  failure() {
    return this.#placed ? null : notice("danger", this.error);
  }
}
