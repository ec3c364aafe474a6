import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { call, cubesOf, modelsOf, tablesOf } from "../../core/api.js";
import { bytes, count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { ask } from "../../ui/dialog.js";
import { button, empty, heading, link, tableCard, when } from "../../ui/parts.js";
import { LIVE, Remote } from "../../ui/work.js";
import { cubeBadges, expansion, freshness } from "./facts.js";

/**
 * Makes a cube of the file that a drop or an export left.
 * @param {string} project
 */
function askForFile(project) {
  /** @type {File | undefined} */
  let file;
  /** @param {Event & { target: HTMLInputElement }} event */
  const choose = (event) => (file = event.target.files?.[0]);
  async function add() {
    /** @type {{ cubeName: string }} */
    const { cubeName } = await call("POST", "/cubes", { project, cubeDescData: await file?.text() });
    go(inProject(project, "cubes", cubeName));
  }
  ask({
    title: "A cube from a file",
    body: () => html`
      <div class="field">
        <label><span class="form-label">The cube's JSON</span>
          <input class="form-control" type="file" accept=".json" required @change=${choose}>
        </label>
        <div class="form-text">If this cube was dropped here, its page then offers to bring its segments back.</div>
      </div>`,
    confirm: ["Add cube", add],
  });
}

/** @type {Page} */
export function cubesPage(place) {
  const { project } = place;
  const cubes = new Remote(place, () => cubesOf(project), LIVE);
  const groundwork = new Remote(place, () => Promise.all([tablesOf(project), modelsOf(project)]), LIVE);
  const fromSql = button("From SQL", inProject(project, "cube-from-sql"));
  const create = [
    button("From a file", () => askForFile(project)),
    fromSql,
    button("New cube", inProject(project, "new-cube"), { look: "primary", symbol: "plus-lg" }),
  ];

  /** @param {[Api.Table[], Api.Model[]]} found */
  function firstSteps([tables, models]) {
    const [text, next] = models.length
      ? ["Choose the dimensions and measures that your queries need.", create]
      : tables.length
        ? [
            "A cube is designed on a model, so make one first.",
            [fromSql, button("New model", inProject(project, "new-model"), { look: "primary" })],
          ]
        : ["A cube starts from a table.", button("Add a table", inProject(project, "tables"), { look: "primary" })];
    return may("admin", project)
      ? empty("box", "No cubes yet", text, next)
      : empty("box", "No cubes yet", "An admin of this project can design one.");
  }

  /** @param {Api.Cube[]} all */
  const listing = (all) =>
    tableCard(all, [
      [
        "Cube",
        (cube) =>
          html`${link(cube.name, inProject(project, "cubes", cube.name))}<div class="quiet">${cube.model}</div>`,
        "name",
      ],
      ["Status", cubeBadges],
      ["Data up to", (cube) => html`${freshness(cube)[0]}<div class="quiet">${freshness(cube)[1]}</div>`],
      ["Segments", (cube) => count(cube.segments.length), "end"],
      ["Source rows", (cube) => count(cube.input_records_count), "end"],
      ["Size", (cube) => bytes(cube.size_bytes), "end"],
      ["Expansion", expansion, "end"],
    ]);

  return () => [
    heading("Cubes", {
      lead: "Aggregates that are worked out before anyone asks.",
      actions: when(cubes.value?.length && may("admin", project), create),
    }),
    cubes.show((all) => (all.length ? listing(all) : groundwork.show(firstSteps))),
  ];
}
