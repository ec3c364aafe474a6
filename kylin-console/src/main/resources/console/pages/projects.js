import { html } from "lit-html";
import { go, inProject } from "../core/address.js";
import { call, path } from "../core/api.js";
import { firstPageOf, freshProjects, isServerAdmin, refreshSession, roleOf, session } from "../core/session.js";
import { ask } from "../ui/dialog.js";
import { bind, textField } from "../ui/fields.js";
import { button, empty, heading, iconButton, link, tableCard, waiting, when } from "../ui/parts.js";
import { Action, Remote } from "../ui/work.js";

function create() {
  const project = { name: "", description: "" };
  const save = async () => {
    project.name = project.name.trim();
    await call("POST", "/projects", { projectDescData: JSON.stringify(project, null, 2) });
    await refreshSession();
    go(inProject(project.name, "tables"));
  };
  ask({
    title: "New project",
    body: () => [
      textField("Name", bind(project, "name"), { required: true, help: "Letters, digits and _." }),
      textField("Description", bind(project, "description")),
    ],
    confirm: ["Create project", save],
  });
}

/** @param {Api.Project} project */
const remove = ({ name }) =>
  ask({
    title: `Delete the project ${name}?`,
    body: () => "This deletes the project and every user's role in it. It must have no tables, models or cubes.",
    destructive: true,
    confirm: ["Delete project", () => call("DELETE", path`/projects/${name}`).then(refreshSession)],
  });

async function buildSample() {
  /** @type {Api.Job} */
  const job = await call("POST", "/sample", {});
  await refreshSession();
  go(inProject("sample", "jobs", job.uuid));
}

/** @type {Page} */
export function projectsPage(place) {
  const fresh = new Remote(place, freshProjects);
  const sample = new Action();
  const sampleButton = (/** @type {"primary" | "plain"} */ look) =>
    button("Build the sample", () => sample.run(buildSample), { look, disabled: sample.busy });
  const progress = () => [
    sample.failure(),
    when(sample.busy, waiting("Starting Hive and making the sample's tables…")),
  ];

  const welcome = () => html`
    ${heading("Welcome to Kylin MR", { lead: "A cube goes from tables to a model, to a build, to answers in milliseconds." })}
    <div class="halves">
      ${empty("box", "Try the sample", "Three tables of sales, their model and a cube, built while you watch.", sampleButton("primary"))}
      ${empty("table", "Bring your own data", "Create a project, then upload a CSV or Parquet file or load a table from Hive.", button("New project", create))}
    </div>
    ${progress()}`;

  /** @param {Api.Project[]} projects */
  const listing = (projects) => html`
    ${heading("Projects", {
      actions: when(isServerAdmin(), [
        when(!projects.some(({ name }) => name === "sample"), sampleButton("plain")),
        button("New project", create, { look: "primary", symbol: "plus-lg" }),
      ]),
    })}
    ${progress()}
    ${tableCard(projects, [
      ["Project", ({ name }) => link(name, inProject(name, firstPageOf(name)))],
      ["Description", (project) => project.description],
      ["Your role", ({ name }) => (isServerAdmin() ? "server admin" : roleOf(session.user, name))],
      ["Tables", (project) => project.tables.length, "end"],
      ["Models", (project) => project.models.length, "end"],
      ["Cubes", (project) => project.realizations.length, "end"],
      [
        "Actions",
        (project) =>
          when(
            isServerAdmin(),
            iconButton(`Delete ${project.name}`, "trash", () => remove(project)),
          ),
        "hidden-title",
      ],
    ])}`;

  const none = () =>
    isServerAdmin() ? welcome() : empty("folder2", "No projects", "Ask a server admin for a role in a project.");
  return () => fresh.show(() => (session.projects.length ? listing(session.projects) : none()));
}
