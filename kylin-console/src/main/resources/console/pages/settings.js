import { html } from "lit-html";
import { call } from "../core/api.js";
import { freshProjects, refreshSession } from "../core/session.js";
import { tell } from "../ui/dialog.js";
import { bind, textField } from "../ui/fields.js";
import { card, heading, onSubmit, submit } from "../ui/parts.js";
import { Action, Remote } from "../ui/work.js";
import { overridesCard } from "./overrides.js";

/** @type {(place: Place, opened: Api.Project) => () => Content} */
function settingsForm(place, opened) {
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
    const { tables, models, realizations, ...written } = opened;
    const project = { ...written, description: form.description, override_kylin_properties: Object.fromEntries(given) };
    await call("PUT", "/projects", {
      formerProjectName: opened.name,
      projectDescData: JSON.stringify(project, null, 2),
    });
    saved = JSON.stringify(form);
    await refreshSession();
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
    const opened = (await freshProjects()).find(({ name }) => name === place.project);
    // What is being typed must outlive a later reading.
    form ??= opened && settingsForm(place, opened);
    return true;
  });
  return () => [heading("Settings"), loaded.show(() => form?.())];
}
