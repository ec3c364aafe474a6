import { html } from "lit-html";
import { go, inProject, rememberSearch } from "../../core/address.js";
import { call, definitionText, tablesOf } from "../../core/api.js";
import { bytes, count, counted, duration } from "../../core/format.js";
import { tell } from "../../ui/dialog.js";
import { bind, textField } from "../../ui/fields.js";
import { button, card, empty, figures, heading, list, notice, table, waiting, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { openProposed } from "../design/proposed.js";
import { keptSql } from "./kept-sql.js";
import { Names } from "./names.js";
import { workbench } from "./workbench.js";

const COMMENT = /(?:--|\/\/).*|\/\*[\s\S]*?\*\//g;
const STATEMENT = new RegExp(`(?:'[^']*'|"[^"]*"|${COMMENT.source}|[^;])+`, "g");

/**
 * One that has only comments is left out.
 * @param {string} text
 */
const statementsOf = (text) =>
  (text.match(STATEMENT) ?? []).filter((each) => each.replace(COMMENT, "").trim()).map((each) => each.trim());

/** @type {(folder: string, definition: { name: string }) => { path: string, content: string }} */
function fileOf(folder, definition) {
  const utf8 = new TextEncoder().encode(definitionText(definition));
  return {
    path: `${folder}/${definition.name}.json`,
    content: btoa(Array.from(utf8, (byte) => String.fromCharCode(byte)).join("")),
  };
}

/**
 * Saves all the models and cubes, or none.
 * @type {(project: string, cubes: Api.DesignedCube[]) => Promise<void>}
 */
async function save(project, cubes) {
  const all = cubes.flatMap((cube) => [fileOf("model_desc", cube.model_desc), fileOf("cube_desc", cube.cube_desc)]);
  const files = [...new Map(all.map((file) => [file.path, file])).values()];
  /** @type {{ items: { name: string, outcome: string }[] }} */
  const trial = await call("POST", "/definitions", { project, files, dryRun: true });
  const taken = trial.items.find(({ outcome }) => outcome !== "created");
  if (taken) {
    throw new Error(`The name ${taken.name} has been taken since this was designed. Design it again.`);
  }
  await call("POST", "/definitions", { project, files });
  const names = cubes.map(({ name }) => name);
  tell(`Saved ${names.join(", ")}. A cube answers once it is built.`);
  go(inProject(project, "cubes", ...(names.length === 1 ? names : [])));
}

/** @type {(project: string, cube: Api.DesignedCube) => Html} */
function cubeCard(project, { name, model_desc, cube_desc, queries, estimate }) {
  /** @param {{ name: string }[]} all */
  const names = (all) => all.map((each) => each.name).join(", ") || "None";
  const tables = [model_desc.fact_table, ...(model_desc.lookups ?? []).map((lookup) => lookup.table)];
  return card(
    name,
    [
      figures([
        ["Cuboids", count(estimate.cuboid_count)],
        ["Estimated size", bytes(estimate.size_bytes)],
        ["Build time", duration(estimate.build_ms)],
      ]),
      html`<div class="words">
        ${figures([
          ["Tables", tables.join(", ")],
          ["Partition column", model_desc.partition_desc?.partition_date_column ?? "None"],
          ["Dimensions", names(estimate.dimensions)],
          ["Measures", names(estimate.measures)],
        ])}
      </div>`,
      when(
        cube_desc.keep_rows,
        notice("warning", "It keeps its rows, so whoever may query the project can list them."),
      ),
      notice("warning", estimate.expansion_warning),
    ],
    {
      lead: `For ${queries.length === 1 ? "query" : "queries"} ${queries.join(", ")}`,
      actions: button("Open in the designer", () => openProposed(project, { cube_desc, model_desc })),
    },
  );
}

/** @param {Api.Design["unanswerable"]} all */
const unanswerable = (all) =>
  card(
    "Queries that no cube would answer",
    table(all, [
      ["Number", ({ query }) => query],
      [
        "Query",
        ({ sql, reason }) => html`<div class="statement message">${sql}</div><div class="message">${reason}</div>`,
      ],
    ]),
  );

/** @type {Page} */
export function fromSqlPage(place) {
  const { project, left } = place;
  const sql = keptSql(place, "cube-from-sql");
  const names = new Remote(place, () => Names.of(tablesOf(project)));
  const form = { name: "", megabytes: "" };
  const [designing, saving] = [new Action(), new Action()];
  const asked = () => JSON.stringify([sql.value, form]);
  /** @type {{ design: Api.Design, about: string } | undefined} */
  let last;

  async function design() {
    last = undefined;
    const budget = form.megabytes.trim() ? Math.ceil(Number(form.megabytes) * 2 ** 20) : undefined;
    if (budget !== undefined && !(budget > 0 && Number.isSafeInteger(budget))) {
      throw new Error("The size limit must be a number of megabytes above 0, or left empty.");
    }
    const about = asked();
    const body = { project, queries: statementsOf(sql.value), name: form.name.trim() || undefined, budget };
    last = { about, design: await call("POST", "/design/from_sql", body, { signal: left }) };
  }
  const run = () => sql.value.trim() && designing.run(design);
  if (place.search.has("design")) {
    rememberSearch({});
    run();
  }

  const controls = () => [
    button("Design", run, { look: "primary", symbol: "magic", disabled: designing.busy || !sql.value.trim() }),
    html`<div class="fields">
      ${textField("Name", bind(form, "name"), { bare: true, placeholder: "Name (optional)" })}
      ${textField("Size limit in MB", bind(form, "megabytes"), { bare: true, placeholder: "Size limit in MB" })}
    </div>`,
  ];

  /** @param {Api.Design} found */
  const proposal = ({ cubes, notes, ...found }) => [
    when(found.unanswerable.length, () => unanswerable(found.unanswerable)),
    cubes.map((cube) => cubeCard(project, cube)),
    when(notes.length, () => notice("info", list(notes))),
    saving.failure(),
    cubes.length
      ? html`<div class="actions">
          ${button(`Save ${counted(cubes.length, "cube")}`, () => saving.run(() => save(project, cubes)), { look: "primary", disabled: saving.busy })}
          <span class="quiet">With their models. Nothing is saved before that.</span>
        </div>`
      : notice("info", "There is no cube to design for these queries."),
  ];

  return () => [
    heading("A cube from SQL", {
      up: ["Cubes", inProject(project, "cubes")],
      lead: "Paste the queries that it must answer, with a semicolon after each.",
    }),
    names.show((found) =>
      found.tables.length
        ? workbench(sql, found, run, controls())
        : empty(
            "table",
            "No tables yet",
            "The queries must name this project's tables.",
            button("Go to Data", inProject(project, "tables")),
          ),
    ),
    when(designing.busy, waiting("Sampling the source…")),
    designing.failure(),
    last?.about === asked() ? proposal(last.design) : null,
  ];
}
