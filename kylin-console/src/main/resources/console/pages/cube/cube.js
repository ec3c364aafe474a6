import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { definitionText, descriptorOf, get, path } from "../../core/api.js";
import { bytes, count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button, card, code, figures, heading, link, tabs, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { adminActions } from "./admin.js";
import { askToBuild } from "./builds.js";
import { cuboidsTab } from "./cuboids.js";
import { cubeBadges, expansion, freshness, readySegments } from "./facts.js";
import { historyTab } from "./history.js";
import { segmentsTab } from "./segments.js";
import { askToVerify } from "./verify.js";

/** @typedef {(place: Place, changed: () => Promise<void>) => (cube: Api.Cube) => Content} Tab */

/** @type {Tab} */
function definitionTab(place) {
  /** @type {Remote<[Api.CubeDesc, { sql: string }]>} */
  const texts = new Remote(place, () => Promise.all([descriptorOf(place.name), get(path`/cubes/${place.name}/sql`)]));
  return () =>
    texts.show(([descriptor, { sql }]) => [
      card("JSON", code("The cube's JSON", definitionText(descriptor))),
      card("Flat table", code("The flat table's SQL", sql)),
    ]);
}

/** @type {(title: string, tab: Tab) => Page} */
const cubePage = (title, tab) => (place) => {
  const { project, name } = place;
  /** @type {Remote<Api.Cube>} */
  const remote = new Remote(
    place,
    () => get(path`/cubes/${name}`),
    () => 3000,
  );
  const action = new Action();
  const body = tab(place, remote.reload);
  /** @type {[string, string][]} */
  const titles = ["Segments", "Cuboids", ...(may("operate", project) ? ["History"] : []), "Definition"].map(
    (each, index) => [each, inProject(project, "cubes", name, ...(index ? [each.toLowerCase()] : []))],
  );

  /** @param {Api.Cube} cube */
  const page = (cube) => [
    heading(cube.name, {
      up: ["Cubes", inProject(project, "cubes")],
      badge: cubeBadges(cube),
      lead: html`On the model ${link(cube.model, inProject(project, "models", cube.model))}`,
      actions: [
        when(may("admin", project), adminActions(project, cube, action, remote.reload)),
        when(
          may("operate", project) && readySegments(cube).length,
          button("Verify", () => askToVerify(cube)),
        ),
        when(
          may("operate", project),
          button("Build", () => askToBuild(project, cube), { look: "primary", symbol: "play-fill" }),
        ),
      ],
    }),
    action.failure(),
    html`<div class="card">${figures([
      ["Size", bytes(cube.size_bytes)],
      ["Source rows", count(cube.input_records_count)],
      ["Expansion", expansion(cube)],
      ["Cuboids", count(cube.cuboid_count)],
      ["Data up to", ...freshness(cube)],
    ])}</div>`,
    tabs("Cube", titles, title),
    body(cube),
  ];
  return () => remote.show(page);
};

export const segmentsPage = cubePage("Segments", segmentsTab);
export const cuboidsPage = cubePage("Cuboids", cuboidsTab);
export const historyPage = cubePage("History", historyTab);
export const definitionPage = cubePage("Definition", definitionTab);
