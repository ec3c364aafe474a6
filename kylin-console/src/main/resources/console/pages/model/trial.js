import { html } from "lit-html";
import { redraw } from "../../core/redraw.js";
import { fieldError } from "../../ui/fields.js";
import { button, icon, spinner, when } from "../../ui/parts.js";
import { Sampled } from "../../ui/sampled.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */

/**
 * The server names the filter for someone who has several files before them.
 * @param {string} message
 */
export const ofTheFilter = (message) => message.replace(/The filter_condition of model '\w+'/g, "The filter");

/** @type {(text: string) => Html} */
export const trying = (text) => html`<div class="finding quiet">${spinner()}${text}</div>`;

/** Tries the parts of a model that have no problems on sampled rows. */
export class Trial {
  /** @type {Sampled<Api.TrialFinding[]>} */
  #findings;
  /** @type {(() => void) | undefined} */
  #stopWaiting;
  #check;

  /**
   * @param {Place} place
   * @param {DraftCheck} check
   */
  constructor(place, check) {
    this.#findings = new Sampled(place, "/design/trial", "modelDescData");
    this.#check = check;
  }

  /** Only what bears on the rows, so that typing a description samples nothing. */
  get #text() {
    const { result, checked } = this.#check;
    const isSound = (/** @type {string} */ part) => result?.problems.every(({ field }) => !field?.startsWith(part));
    if (!isSound("fact_table") || !isSound("lookups")) {
      return "";
    }
    /** @type {Api.Model} */
    const model = JSON.parse(checked);
    const { fact_table, fact_table_alias, lookups } = model;
    const filter_condition = isSound("filter_condition") ? model.filter_condition : "";
    const computed_columns = isSound("computed_columns") ? model.computed_columns : [];
    const partition_desc = filter_condition.includes("${") ? model.partition_desc : undefined;
    const parts = { fact_table, fact_table_alias, lookups, filter_condition, computed_columns, partition_desc };
    return lookups.length || filter_condition || computed_columns?.length
      ? JSON.stringify({ name: "draft", ...parts })
      : "";
  }

  /** @type {(part: Api.TrialFinding["part"], name?: string) => Content} */
  show(part, name = "") {
    const text = this.#text;
    const all = this.#findings.about(text);
    const found = all?.find((each) => each.part === part && each.name === name);
    if (!found) {
      return when(text && !all && this.#findings.busy, () => trying("Trying it on sampled rows…"));
    }
    const symbol = icon(found.verdict === "fine" ? "check-circle" : "exclamation-triangle");
    return found.verdict === "fault"
      ? fieldError(ofTheFilter(found.message))
      : html`<div class="finding ${found.verdict}" role="note">${symbol}<span class="message">${found.message}</span></div>`;
  }

  /** What must be confirmed before the model is saved. A large table takes long, so the user may stop waiting. */
  async doubts() {
    /** @type {Promise<undefined>} */
    const stopped = new Promise((resolve) => (this.#stopWaiting = () => resolve(undefined)));
    redraw();
    const findings = await Promise.race([this.#findings.settled(this.#text), stopped]);
    this.#stopWaiting = undefined;
    const error = this.#findings.error(this.#text);
    if (error) {
      return [`It could not be tried on its rows, so a build may fail too. ${error}`];
    }
    return (findings ?? []).filter(({ verdict }) => verdict !== "fine").map(({ message }) => ofTheFilter(message));
  }

  wayPast() {
    return this.#stopWaiting && button("Save without trying it", this.#stopWaiting);
  }

  failure() {
    return this.#findings.failure(this.#text);
  }
}
