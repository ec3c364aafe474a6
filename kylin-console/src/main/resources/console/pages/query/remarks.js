import { notice, when } from "../../ui/parts.js";

const AND = new Intl.ListFormat("en");

/** @param {Api.Answer["unbuilt"]} all */
export const namedRanges = (all) => all.map(({ cube, range }) => `${range} (${cube})`).join("; ");

/**
 * All that keeps an answer from being the whole and exact one.
 * @type {(answer: Api.Answer, limit: number) => Content}
 */
export function remarksOn({ approximate, columnMetas, results, unbuilt }, limit) {
  const gaps = unbuilt.filter(({ end }) => end !== null);
  const estimated = columnMetas.filter((column) => column.approximate).map(({ label }) => label);
  const part = estimated.length ? AND.format(estimated) : "the choice or the order of the rows";
  return [
    when(gaps.length, notice("warning", `The answer lacks what is not built: ${namedRanges(gaps)}.`)),
    when(approximate, notice("warning", [`Approximate: ${part}.`])),
    when(results.length === limit, notice("info", "The result ends at the limit, so there may be more rows.")),
  ];
}
