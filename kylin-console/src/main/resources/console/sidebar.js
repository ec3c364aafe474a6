import { html, nothing } from "lit-html";
import { go, inProject } from "./core/address.js";
import { call } from "./core/api.js";
import { firstPageOf, isClosed, isServerAdmin, may, roleOf, session, signIn, signOut } from "./core/session.js";
import { isDark, switchTheme } from "./core/theme.js";
import { ask, tell } from "./ui/dialog.js";
import { bind, selectField, textField } from "./ui/fields.js";
import { icon, iconButton, when } from "./ui/parts.js";
import { Action } from "./ui/work.js";

/** @type {[label: string, symbol: string, page: string, role: Api.Role | "server"][]} */
const SECTIONS = [
  ["Data", "table", "tables", "query"],
  ["Models", "diagram-3", "models", "query"],
  ["Cubes", "box", "cubes", "query"],
  ["Jobs", "activity", "jobs", "operate"],
  ["Query", "terminal", "query", "query"],
  ["Rules", "shield-lock", "rules", "server"],
  ["Settings", "gear", "settings", "admin"],
];

const leaving = new Action();

function changePassword() {
  const form = { password: "", newPassword: "" };
  const secret = { type: "password", required: true };
  const change = async () => {
    await call("PUT", "/user/password", form);
    await signIn(session.user?.username ?? "", form.newPassword);
    tell("Your password is changed.");
  };
  ask({
    title: "Change your password",
    body: () => [
      textField("Present password", bind(form, "password"), { ...secret, autocomplete: "current-password" }),
      textField("New password", bind(form, "newPassword"), {
        ...secret,
        autocomplete: "new-password",
        help: "At least 8 characters. Your other sessions will end.",
      }),
    ],
    confirm: ["Change password", change],
  });
}

/** @type {(project: string | undefined, section: string) => Html} */
export function sidebar(project, section) {
  /** @type {(label: string, symbol: string, address: string) => Html} */
  const item = (label, symbol, address) =>
    html`<a href=${address} aria-current=${label === section ? "page" : nothing}>${icon(symbol)}${label}</a>`;
  /** @param {string} name */
  const ofProject = (name) => [
    selectField(
      "Project",
      { value: name, set: (chosen) => go(inProject(chosen, firstPageOf(chosen))) },
      session.projects.map((each) => each.name),
    ),
    SECTIONS.map(([label, symbol, page, role]) =>
      when(may(role, name) && !isClosed(label, name), item(label, symbol, inProject(name, page))),
    ),
    html`<hr>`,
  ];
  return html`
    <nav class="sidebar" aria-label="Main">
      <div class="brand"><img src="/kylin/console/logo.svg" alt="">Kylin MR</div>
      ${project && ofProject(project)}
      ${item("Projects", "folder2", "#/projects")}
      ${when(isServerAdmin(), [item("Users", "person", "#/users"), item("Groups", "people", "#/groups")])}
      <footer>
        ${leaving.failure()}
        <div class="fw-medium text-truncate">${session.user?.username}</div>
        <div class="quiet">${isServerAdmin() ? "Server admin" : `Role: ${roleOf(session.user, project ?? "") ?? "none"}`}</div>
        <div class="actions">
          ${iconButton(isDark() ? "Light theme" : "Dark theme", isDark() ? "sun" : "moon", switchTheme)}
          ${iconButton("Change your password", "key", changePassword, session.user?.directory)}
          ${iconButton("Sign out", "box-arrow-right", () => leaving.run(signOut))}
        </div>
      </footer>
    </nav>`;
}
