import { html } from "lit-html";
import { call } from "../../core/api.js";
import { bytes, count, duration, percent, sentence } from "../../core/format.js";
import { button, card, figures, list, notice, spinner, waiting, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";

/** @import { DraftCheck } from "../../ui/draft-check.js" */
/** @import { Sampled } from "../../ui/sampled.js" */

/** @type {(estimates: Sampled<Api.Estimate>, check: DraftCheck) => Content} */
export function forecast(estimates, { result, checked }) {
  // Too many cuboids is the one fault that an estimate takes, and the one that it helps with.
  const sound = result?.problems.every(({ message }) => message.includes("max-combination"));
  const text = sound ? checked : "";
  const estimate = estimates.about(text);
  const cuboids = result?.cuboid_count ?? estimate?.cuboid_count;
  const unknown = sound && estimates.busy ? spinner() : "–";
  return [
    figures([
      ["Cuboids", cuboids ? count(cuboids) : unknown],
      ["Source rows", estimate ? count(estimate.source_rows) : unknown],
      [
        "Estimated size",
        estimate ? bytes(estimate.size_bytes) : unknown,
        when(estimate?.kept_rows_bytes, () => `${bytes(estimate?.kept_rows_bytes ?? 0)} of it kept rows`),
      ],
      ["Expansion", estimate ? percent(estimate.expansion_rate) : unknown],
      ["Build time", estimate ? duration(estimate.build_ms) : unknown],
    ]),
    notice("warning", estimate?.expansion_warning),
    estimates.failure(text),
  ];
}

/** The advisor's proposals for a draft. */
export class Proposals {
  /** @type {Api.Advice | undefined} */
  #advice;
  #about = "";
  #action = new Action();
  #request;

  /** @param {{ project: string, modelDescData?: string }} request */
  constructor(request) {
    this.#request = request;
  }

  /**
   * @param {() => string} text the draft as it is now
   * @param {(patch: object) => Promise<void>} apply
   */
  show(text, apply) {
    const ask = async () => {
      this.#advice = undefined;
      this.#about = text();
      // Each proposal is accepted by itself, so the server need not combine any.
      const body = { ...this.#request, cubeDescData: this.#about, reuse: true, only: [] };
      this.#advice = await call("POST", "/design/advise", body);
    };
    /** @param {Api.Proposal} proposal */
    const row = ({ kind, reason, patch }) => {
      // The other proposals were made for the draft as it was.
      const accept = () => this.#action.run(() => apply(patch).then(ask));
      return html`
        <div class="proposal" role="group" aria-label=${sentence(kind)}>
          <h3>${sentence(kind)}</h3>${button("Accept", accept, { small: true })}<span>${reason}</span>
        </div>`;
    };
    const { busy } = this.#action;
    const advice = !busy && this.#about === text() ? this.#advice : undefined;
    const start = button("Ask for advice", () => this.#action.run(ask), { symbol: "lightbulb" });
    return card(
      "Advice",
      [
        this.#action.failure(),
        when(busy, waiting("Sampling the source…")),
        advice && (advice.proposals.length ? advice.proposals.map(row) : "There is nothing to improve."),
        when(advice?.notes.length, html`<div class="quiet">${list(advice?.notes ?? [])}</div>`),
        when(!advice && !busy, start),
      ],
      { lead: "From the data and the query log." },
    );
  }
}
