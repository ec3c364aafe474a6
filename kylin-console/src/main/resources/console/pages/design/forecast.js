import { html } from "lit-html";
import { call } from "../../core/api.js";
import { bytes, count, duration, percent, sentence } from "../../core/format.js";
import { button, card, figures, list, notice, spinner, waiting, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */

/** The visits to the designer that have had a sample. Each starts with a new one. @type {WeakSet<Place>} */
const sampled = new WeakSet();

/** @type {<T>(what: string, place: Place, cubeDescData: string) => Promise<T>} */
function askAbout(what, place, cubeDescData) {
  const reuse = sampled.has(place);
  sampled.add(place);
  return call("POST", `/design/${what}`, { project: place.project, cubeDescData, reuse });
}

/** Keeps an estimate in step with a draft, with one request at a time, since each may sample the source. */
export class Forecast {
  /** @type {Api.Estimate | undefined} */
  #estimate;
  #about = "";
  #action = new Action();

  /** @type {(place: Place, check: DraftCheck) => Content} */
  show(place, check) {
    const { result, checked } = check;
    // Too many cuboids is the one fault that an estimate takes, and the one that it helps with.
    const sound = result?.problems.every(({ message }) => message.includes("max-combination"));
    if (sound && checked !== this.#about && !this.#action.busy) {
      this.#about = checked;
      this.#action.run(async () => {
        this.#estimate = undefined;
        this.#estimate = await askAbout("estimate", place, checked);
      });
    }
    const estimate = sound && checked === this.#about ? this.#estimate : undefined;
    const cuboids = result?.cuboid_count ?? estimate?.cuboid_count;
    const unknown = sound && this.#action.busy ? spinner() : "–";
    return [
      figures([
        ["Cuboids", cuboids ? count(cuboids) : unknown],
        ["Estimated size", estimate ? bytes(estimate.size_bytes) : unknown],
        ["Expansion", estimate ? percent(estimate.expansion_rate) : unknown],
        ["Build time", estimate ? duration(estimate.build_ms) : unknown],
      ]),
      notice("warning", estimate?.expansion_warning),
      when(sound, notice("warning", this.#action.error)),
    ];
  }
}

/** The advisor's proposals for a draft. */
export class Proposals {
  /** @type {Api.Advice | undefined} */
  #advice;
  #about = "";
  #action = new Action();

  /**
   * @param {Place} place
   * @param {() => string} text the draft as it is now
   * @param {(patch: Api.Proposal["patch"]) => void} apply
   */
  show(place, text, apply) {
    const ask = () =>
      this.#action.run(async () => {
        this.#advice = undefined;
        this.#about = text();
        this.#advice = await askAbout("advise", place, this.#about);
      });
    /** @param {Api.Proposal} proposal */
    const row = ({ kind, reason, patch }) => {
      const accept = () => {
        apply(patch);
        // The other proposals were made for the draft as it was.
        ask();
      };
      return html`
        <div class="proposal" role="group" aria-label=${sentence(kind)}>
          <h3>${sentence(kind)}</h3>${button("Accept", accept, { small: true })}<span>${reason}</span>
        </div>`;
    };
    const advice = this.#about === text() ? this.#advice : undefined;
    return card(
      "Advice",
      [
        this.#action.failure(),
        when(this.#action.busy, waiting("Sampling the source…")),
        advice && (advice.proposals.length ? advice.proposals.map(row) : "There is nothing to improve."),
        when(advice?.notes.length, html`<div class="quiet">${list(advice?.notes ?? [])}</div>`),
        when(!advice && !this.#action.busy, button("Ask for advice", ask, { symbol: "lightbulb" })),
      ],
      { lead: "From the data and the query log." },
    );
  }
}
