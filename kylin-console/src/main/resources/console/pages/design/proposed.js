import { go, inProject } from "../../core/address.js";
import { list, notice } from "../../ui/parts.js";

/** @typedef {{ cube: string, changes: string[], patch: Api.Proposal["patch"] }} Proposed */

/** Not in the address, since a link from anyone could then change a draft. @type {Proposed | undefined} */
let pending;

/**
 * Opens a cube's designer with a change in its draft.
 * @type {(project: string, proposed: Proposed) => void}
 */
export function openProposed(project, proposed) {
  pending = proposed;
  go(inProject(project, "cubes", proposed.cube, "edit"));
}

/**
 * The change that this cube's designer was opened with, once.
 * @param {string} cube
 */
export function takeProposed(cube) {
  const taken = pending?.cube === cube ? pending : undefined;
  pending = undefined;
  return taken;
}

/** @param {Proposed | undefined} proposed */
export const proposedNotice = (proposed) =>
  proposed &&
  notice("info", [
    "To answer the query, this draft differs from the saved cube:",
    list(proposed.changes),
    "Nothing is saved yet. After you save it, bring the cube's segments up to date on its page.",
  ]);
