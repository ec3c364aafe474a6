import { go, inProject, withSearch } from "../../core/address.js";
import { call, definitionText } from "../../core/api.js";

const KEY = "kylin.proposal";

/**
 * @typedef {object} Proposed
 * @property {object} cube_desc the whole definition, which may have short forms
 * @property {object} [model_desc] its model, if that is not saved yet
 * @property {string} [edits] the name of the saved cube that it changes
 * @property {string} [reason]
 *
 * @typedef {Proposed & { id: string, base?: Api.CubeDesc }} Kept `base` is the saved cube that it was made from
 */

/**
 * Opens the designer with a draft that the server has proposed. It saves nothing.
 * @type {(project: string, proposed: Proposed) => void}
 */
export function openProposed(project, proposed) {
  const id = String(Date.now());
  sessionStorage.setItem(KEY, JSON.stringify({ ...proposed, id }));
  const page = proposed.edits ? ["cubes", proposed.edits, "edit"] : ["new-cube"];
  go(withSearch(inProject(project, ...page), { proposal: id }));
}

/**
 * The proposal that the address names, unless a later one or another tab has it.
 * @type {(place: Place, saved: Api.CubeDesc | undefined) => Kept | undefined}
 */
export function proposalAt(place, saved) {
  /** @type {Kept | null} */
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  if (kept?.id !== place.search.get("proposal")) {
    return undefined;
  }
  // After a reload, it must still not be saved over what someone has changed since.
  kept.base ??= saved;
  sessionStorage.setItem(KEY, JSON.stringify(kept));
  return kept;
}

/**
 * A cube's definition in the one shape that the designer edits.
 * @type {(project: string, cube: object, unsavedModel?: object) => Promise<Api.CubeDesc>}
 */
export const inFull = (project, cube, unsavedModel) =>
  call("POST", "/design/full", {
    project,
    cubeDescData: definitionText(cube),
    modelDescData: unsavedModel && definitionText(unsavedModel),
  });
