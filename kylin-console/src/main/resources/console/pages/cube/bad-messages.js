import { html } from "lit-html";
import { get, path } from "../../core/api.js";
import { count, counted } from "../../core/format.js";
import { card, empty, table } from "../../ui/parts.js";
import { followSegments } from "./facts.js";

const MOST_LISTED = 200;

/** @type {import("./cube.js").Tab} */
export function badMessagesTab(place) {
  /** @type {(cube: Api.Cube) => import("../../ui/work.js").Remote<Api.BadMessages>} */
  const found = followSegments(place, () => get(path`/cubes/${place.name}/bad_messages?limit=${MOST_LISTED}`));

  /** @param {Api.BadMessages} bad */
  const listing = (bad) =>
    card(
      "Bad messages",
      table(bad.messages, [
        ["Partition", ({ partition }) => partition, "end"],
        ["Offset", ({ offset }) => count(offset), "end"],
        ["Reason", ({ reason }) => reason, "name"],
        ["Message", ({ excerpt }) => html`<span class="statement">${excerpt}</span>`, "name"],
      ]),
      {
        lead: `The segments lack ${counted(bad.count, "message")} that could not be read. This lists ${count(bad.messages.length)}.`,
      },
    );

  return (cube) =>
    found(cube).show((bad) =>
      bad.count
        ? listing(bad)
        : empty("envelope-check", "No bad messages", "Every message of the cube's segments could be read."),
    );
}
