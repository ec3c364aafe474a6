import { html } from "lit-html";
import { inProject, moveToProject } from "../../core/address.js";
import { call, definitionText, descriptorOf, get, path } from "../../core/api.js";
import { bytes, count, counted } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button, card, code, figures, heading, link, notice, tabs, when } from "../../ui/parts.js";
import { Action, LIVE, Remote } from "../../ui/work.js";
import { cancelAll } from "../job/status.js";
import { adminActions } from "./admin.js";
import { badMessagesTab } from "./bad-messages.js";
import { askToBuild } from "./builds.js";
import { cuboidsTab } from "./cuboids.js";
import {
  addressOfJobs,
  cubeBadges,
  expansion,
  followSegments,
  freshness,
  jobsIn,
  readySegments,
  total,
} from "./facts.js";
import { historyTab } from "./history.js";
import { segmentsTab } from "./segments.js";
import { streamCard } from "./stream.js";
import { verifyTab } from "./verify.js";

/** @typedef {(place: Place, changed: () => Promise<void>) => (cube: Api.Cube) => Content} Tab */

/** @type {Tab} */
function definitionTab(place) {
  /** @type {Remote<[Api.CubeDesc, { sql: string }]>} */
  const texts = new Remote(
    place,
    () => Promise.all([descriptorOf(place.name), get(path`/cubes/${place.name}/sql`)]),
    LIVE,
  );
  return () =>
    texts.show(([descriptor, { sql }]) => [
      card("JSON", code("The cube's JSON", definitionText(descriptor))),
      card("Flat table", code("The flat table's SQL", sql)),
    ]);
}

/** @type {(cube: Api.Cube, status: string, state: string) => Content} */
function halted(cube, status, state) {
  const { length } = jobsIn(cube, status);
  const open = button(length === 1 ? "Open the job" : "Open the jobs", addressOfJobs(cube, status), { small: true });
  const text = `${counted(length, "job")} ${state}. A range that a job has not yet published is held until you resume or cancel it.`;
  return when(length, notice("warning", text, when(may("operate", cube.project), open)));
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
  /** @type {(cube: Api.Cube) => Remote<{ keptRowsSize: number }[]>} */
  const stored = followSegments(place, () => get(path`/cubes/${name}/hbase`));
  const action = new Action();
  const body = tab(place, remote.reload);
  const stream = streamCard(place);
  const operates = may("operate", project);
  /** @type {(cube: Api.Cube) => [string, string][]} */
  const titles = (cube) =>
    [
      "Segments",
      "Cuboids",
      ...(operates ? ["History", "Verify"] : []),
      ...(cube.is_streaming && may("admin", project) ? ["Bad messages"] : []),
      "Definition",
    ].map((each, index) => [
      each,
      inProject(project, "cubes", name, ...(index ? [each.toLowerCase().replace(" ", "-")] : [])),
    ]);
  const enable = () => action.run(() => call("PUT", path`/cubes/${name}/enable`).then(remote.reload));

  /** @param {Api.Cube} cube */
  function keptRows(cube) {
    const size = total(stored(cube).value ?? [], (segment) => segment.keptRowsSize);
    return when(size, `${bytes(size)} in kept rows`);
  }

  /** @param {Api.Cube} cube */
  const page = (cube) => [
    heading(cube.name, {
      up: ["Cubes", inProject(project, "cubes")],
      badge: cubeBadges(cube),
      lead: html`On the model ${link(cube.model, inProject(project, "models", cube.model))}`,
      actions: [
        when(may("admin", project), adminActions(cube, remote.reload)),
        when(
          operates,
          button("Build", () => askToBuild(cube), { look: "primary", symbol: "play-fill" }),
        ),
      ],
    }),
    action.failure(),
    when(
      cube.status === "DISABLED" && readySegments(cube).length,
      notice(
        "warning",
        "This cube answers no queries until it is enabled.",
        when(may("admin", project), button("Enable", enable, { small: true })),
      ),
    ),
    halted(cube, "ERROR", "failed"),
    halted(cube, "STOPPED", "paused"),
    when(operates, cancelAll(cube, remote.reload)),
    html`<div class="card">${figures([
      ["Size", bytes(cube.size_bytes), keptRows(cube)],
      ["Source rows", count(cube.input_records_count)],
      ["Expansion", expansion(cube)],
      ["Cuboids", count(cube.cuboid_count)],
      ["Data up to", ...freshness(cube)],
    ])}</div>`,
    when(cube.is_streaming && operates, stream),
    tabs("Cube", titles(cube), title),
    body(cube),
  ];
  return () => remote.show((cube) => (moveToProject(place, cube.project) ? null : page(cube)));
};

export const segmentsPage = cubePage("Segments", segmentsTab);
export const cuboidsPage = cubePage("Cuboids", cuboidsTab);
export const historyPage = cubePage("History", historyTab);
export const verifyPage = cubePage("Verify", verifyTab);
export const badMessagesPage = cubePage("Bad messages", badMessagesTab);
export const definitionPage = cubePage("Definition", definitionTab);
