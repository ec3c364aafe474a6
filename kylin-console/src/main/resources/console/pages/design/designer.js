import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { descriptorOf, modelsOf, tablesOf } from "../../core/api.js";
import { counted } from "../../core/format.js";
import { showText, tell } from "../../ui/dialog.js";
import { DraftCheck } from "../../ui/draft-check.js";
import { bind, selectField, textField } from "../../ui/fields.js";
import { button, card, empty, heading, notice, onSubmit, submit, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { Schema } from "../model/schema.js";
import { dimensionsCard, rowKeyCard } from "./dimensions.js";
import { blankCube, Draft } from "./draft.js";
import { Forecast, Proposals } from "./forecast.js";
import { groupsCard } from "./groups.js";
import { measuresCard } from "./measures.js";
import { rowsCard } from "./rows.js";
import { overridesCard, upkeepCard } from "./upkeep.js";

/** @type {(place: Place, written: Api.CubeDesc, schema: Schema, models: string[]) => () => Html} */
function designer(place, written, schema, models) {
  const { project } = place;
  const isNew = place.name === "";
  let draft = new Draft(written, schema);
  const check = new DraftCheck(place, written, () => descriptorOf(place.name));
  const forecast = new Forecast();
  const proposals = new Proposals();
  const action = new Action();
  const text = () => draft.text();
  const original = text();
  place.hasUnsavedWork = () => text() !== original;

  async function save() {
    if (await check.save("cube", text())) {
      tell(`Saved the cube ${draft.written.name}.`);
      go(inProject(project, "cubes", place.name || draft.written.name));
    }
  }

  /** @param {Api.Proposal["patch"]} patch */
  const accept = (patch) => (draft = draft.patched(patch));

  /** @param {string} model */
  const changeModel = (model) => go(withSearch(inProject(project, "new-cube"), { model }));

  const basics = () => html`
    <div class="fields">
      ${textField("Name", bind(draft.written, "name"), { required: true, disabled: !isNew, error: check.at("name") })}
      ${selectField("Model", { value: schema.model.name, set: changeModel }, models, { disabled: !isNew })}
      ${textField("Description", bind(draft.written, "description"))}
    </div>`;

  function summary() {
    const problems = check.result?.problems.length;
    const sql = check.result?.sql;
    return card("Estimate", [
      forecast.show(place, check),
      when(!draft.dimensions.length, html`<span class="quiet">Choose a dimension to see it.</span>`),
      when(problems, notice("warning", `${counted(problems ?? 0, "problem")} to mend`)),
      action.failure(),
      submit("Save cube", action.busy),
      html`<div class="actions even">
        ${button("JSON", () => showText("JSON", text()))}
        ${button("Flat table", () => showText("The flat table's SQL", sql ?? ""), { disabled: !sql })}
      </div>`,
    ]);
  }

  return () => {
    // After a try to save, whatever is missing is a problem too.
    const complete = draft.dimensions.length && draft.measures.every((measure) => measure.parameters[0]);
    check.follow(complete || check.checked === text() || action.busy ? text() : "");
    const cards = [
      card("Cube", basics()),
      dimensionsCard(draft, check),
      measuresCard(draft, check),
      rowsCard(draft, check),
      groupsCard(draft, check),
      rowKeyCard(draft, check),
      when(schema.model.partition_desc.partition_date_column, () => upkeepCard(draft, check)),
      overridesCard(draft, check),
    ];
    return html`
      <form class="designer" @submit=${onSubmit(() => action.run(save))}>
        <div class="stack">${cards}</div>
        <aside class="stack">${summary()}${check.rest()}${when(complete, () => proposals.show(place, text, accept))}</aside>
      </form>`;
  };
}

/** @type {Page} */
export function designerPage(place) {
  const { project, name } = place;
  const noModel = () =>
    empty(
      "diagram-3",
      "A cube needs a model",
      "The model says which tables it is made of.",
      button("Go to Models", inProject(project, "models")),
    );
  const form = new Remote(place, async () => {
    const [tables, models, saved] = await Promise.all([
      tablesOf(project),
      modelsOf(project),
      name ? descriptorOf(name) : null,
    ]);
    const wanted = saved?.model_name ?? place.search.get("model") ?? models[0]?.name;
    const model = models.find((each) => each.name === wanted);
    const names = models.map((each) => each.name);
    return model ? designer(place, saved ?? blankCube(model.name), new Schema(model, tables), names) : noModel;
  });
  return () => [
    name
      ? heading(`Edit ${name}`, { up: [name, inProject(project, "cubes", name)] })
      : heading("New cube", { up: ["Cubes", inProject(project, "cubes")] }),
    form.show((draw) => draw()),
  ];
}
