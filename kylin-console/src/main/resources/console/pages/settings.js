import { html } from "lit-html";
import { call } from "../core/api.js";
import { freshProjects } from "../core/session.js";
import { tell } from "../ui/dialog.js";
import { bind, textField } from "../ui/fields.js";
import { card, heading, onSubmit, submit } from "../ui/parts.js";
import { Action, Remote } from "../ui/work.js";
import { overridesCard } from "./overrides.js";

/**
 * Without the lists of what is in it.
 * @param {Api.Project} project
 */
const definitionOf = ({ tables, models, realizations, ...written }) => written;

/** @param {Place} place */
const projectAt = async (place) => (await freshProjects()).find(({ name }) => name === place.project);

/** @type {(place: Place, opened: Api.Project) => () => Content} */
function settingsForm(place, opened) {
  let base = definitionOf(opened);
  const form = {
    description: opened.description,
    overrides: Object.entries(opened.override_kylin_properties).map(([key, value]) => ({ key, value })),
  };
  let saved = JSON.stringify(form);
  place.hasUnsavedWork = () => JSON.stringify(form) !== saved;
  const saving = new Action();

  async function save() {
    const given = form.overrides.filter(({ key }) => key.trim()).map(({ key, value }) => [key.trim(), value]);
    const repeated = given.find(([key], index) => given.findIndex(([other]) => other === key) < index);
    if (repeated) {
      throw new Error(`The setting ${repeated[0]} is there twice. Keep one.`);
    }
    const sent = JSON.stringify(form);
    const project = { ...base, description: form.description, override_kylin_properties: Object.fromEntries(given) };
    const now = await projectAt(place);
    if (now && JSON.stringify(definitionOf(now)) !== JSON.stringify(base)) {
      throw new Error("The settings have changed since you opened them. Reload the page, and edit them again.");
    }
    const body = { formerProjectName: opened.name, projectDescData: JSON.stringify(project, null, 2) };
    base = definitionOf(await call("PUT", "/projects", body));
    saved = sent;
    tell("The settings are saved.");
  }

  return () => html`
    <form class="stack" @submit=${onSubmit(() => saving.run(save))}>
      ${card("Project", textField("Description", bind(form, "description")))}
      ${overridesCard(form.overrides, "Settings that kylin.properties marks “Per cube”, for all the project's cubes. A cube's own go first.")}
      ${saving.failure()}
      <div class="actions">${submit("Save settings", saving.busy)}</div>
    </form>`;
}

/** @type {Page} */
export function settingsPage(place) {
  /** @type {(() => Content) | undefined} */
  let form;
  const loaded = new Remote(place, async () => {
    const opened = await projectAt(place);
    // What is being typed must outlive a later reading.
    form ??= opened && settingsForm(place, opened);
    return true;
  });
  return () => [heading("Settings"), loaded.show(() => form?.())];
}
