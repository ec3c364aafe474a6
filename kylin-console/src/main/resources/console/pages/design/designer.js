import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { cubesOf, definitionText, descriptorOf, modelsOf, tablesOf } from "../../core/api.js";
import { counted } from "../../core/format.js";
import { showText, tell } from "../../ui/dialog.js";
import { DraftCheck, freeName } from "../../ui/draft-check.js";
import { bind, selectField, textField } from "../../ui/fields.js";
import { button, card, empty, heading, notice, onSubmit, submit, when } from "../../ui/parts.js";
import { Sampled } from "../../ui/sampled.js";
import { Action, Remote } from "../../ui/work.js";
import { cubeEngineField } from "../engine.js";
import { blankModel, Schema } from "../model/schema.js";
import { overridesCard } from "../overrides.js";
import { dimensionsCard, rowKeyCard } from "./dimensions.js";
import { blankCube, Draft } from "./draft.js";
import { forecast, Proposals } from "./forecast.js";
import { groupsCard } from "./groups.js";
import { measuresCard } from "./measures.js";
import { inFull, proposalAt } from "./proposed.js";
import { rowsCard } from "./rows.js";
import { upkeepCard } from "./upkeep.js";

/** @type {(models: Api.Model[], name: string | undefined) => Api.Model | undefined} */
const modelNamed = (models, name) => models.find((each) => each.name.toLowerCase() === name?.toLowerCase());

/**
 * A proposed model leaves out what has a default.
 * @type {(written: Partial<Api.Model>) => Api.Model}
 */
const withDefaults = (written) => ({ ...blankModel(written.fact_table ?? ""), ...written });

/**
 * @typedef {object} Start
 * @property {Api.CubeDesc} written what the form starts with
 * @property {Api.CubeDesc} [saved]
 * @property {Schema} schema
 * @property {string[]} models
 * @property {object} [unsavedModel]
 * @property {string} [reason] why the draft was proposed
 */

/** @type {(place: Place, start: Start) => () => Html} */
function designer(place, { written, saved, schema, models, unsavedModel, reason }) {
  const { project } = place;
  const isNew = place.name === "";
  let draft = new Draft(written, schema);
  const modelDescData = unsavedModel && definitionText(unsavedModel);
  const check = new DraftCheck(place, {
    kind: "cube",
    opened: saved ?? written,
    reload: () => descriptorOf(place.name),
    // A model that has got this name meanwhile must not be replaced.
    companions: async () =>
      modelDescData && !modelNamed(await modelsOf(project), schema.model.name) ? [modelDescData] : [],
    saved() {
      tell(`Saved the cube ${draft.written.name}.`);
      go(inProject(project, "cubes", place.name || draft.written.name.trim()));
    },
  });
  /** @type {Sampled<Api.Estimate>} */
  const estimates = new Sampled(place, "/design/estimate", "cubeDescData", { modelDescData });
  const proposals = new Proposals({ project, modelDescData });
  const action = new Action();
  const text = () => draft.text();
  const original = text();
  place.hasUnsavedWork = () => text() !== original;

  /** @param {object} patch the fields to set, where null removes one */
  async function accept(patch) {
    const before = text();
    const fields = Object.entries({ ...draft.toDescriptor(), ...patch }).filter(([, value]) => value !== null);
    const patched = await inFull(project, Object.fromEntries(fields), unsavedModel);
    draft = text() === before ? new Draft(patched, schema) : draft;
  }

  /** @param {string} model */
  const changeModel = (model) => go(withSearch(inProject(project, "new-cube"), { model }));

  const basics = () => html`
    <div class="fields">
      ${textField("Name", bind(draft.written, "name"), { required: true, disabled: !isNew, error: check.at("name") })}
      ${selectField("Model", { value: schema.model.name, set: changeModel }, models, {
        disabled: !isNew || Boolean(unsavedModel),
        help: unsavedModel && "It is new, and is saved with the cube.",
      })}
      ${textField("Description", bind(draft.written, "description"))}
      ${cubeEngineField(draft.overrides, draft.written)}
    </div>`;

  function summary() {
    const problems = check.result?.problems.length;
    const sql = check.result?.sql;
    return card("Estimate", [
      forecast(estimates, check),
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
      notice("info", reason && `${reason}\nNothing changes until you save the cube.`),
      card("Cube", basics()),
      dimensionsCard(draft, check),
      measuresCard(draft, check),
      rowsCard(draft, check),
      groupsCard(draft, check),
      rowKeyCard(draft, check),
      when(schema.model.partition_desc.partition_date_column, () => upkeepCard(draft, check)),
      overridesCard(draft.overrides, "Settings of kylin.properties, for this cube alone.", (field) => check.at(field)),
    ];
    return html`
      <form class="designer" @submit=${onSubmit(() => action.run(() => check.save(text())))}>
        <div class="stack">${cards}</div>
        <aside class="stack">${summary()}${check.rest()}${when(complete, () => proposals.show(text, accept))}</aside>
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
    const [tables, models, cubes, saved] = await Promise.all([
      tablesOf(project),
      modelsOf(project),
      name ? [] : cubesOf(project),
      name ? descriptorOf(name) : undefined,
    ]);
    const proposal = proposalAt(place, saved);
    const proposedModel = proposal?.model_desc && withDefaults(proposal.model_desc);
    const unsavedModel = modelNamed(models, proposedModel?.name) ? undefined : proposal?.model_desc;
    const written = proposal ? await inFull(project, proposal.cube_desc, unsavedModel) : saved;
    const wanted = written?.model_name ?? place.search.get("model") ?? models[0]?.name;
    const model = modelNamed(models, wanted) ?? proposedModel;
    if (!model) {
      return noModel;
    }
    return designer(place, {
      written: written ?? blankCube(freeName(`${model.name}_cube`, cubes), model.name),
      saved: proposal?.base ?? saved,
      schema: new Schema(model, tables),
      models: models.map((each) => each.name),
      unsavedModel,
      reason: proposal?.reason,
    });
  });
  return () => [
    name
      ? heading(`Edit ${name}`, { up: [name, inProject(project, "cubes", name)] })
      : heading("New cube", { up: ["Cubes", inProject(project, "cubes")] }),
    form.show((draw) => draw()),
  ];
}
