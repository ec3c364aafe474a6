import { html } from "lit-html";
import { call, get, path } from "../core/api.js";
import { EVERYONE, refreshSession, session } from "../core/session.js";
import { ask, tell } from "../ui/dialog.js";
import { bind, checkbox, textField } from "../ui/fields.js";
import { badge, button, heading, iconButton, tableCard, when } from "../ui/parts.js";
import { LIVE, Remote } from "../ui/work.js";
import { roleBadges, rolesForm } from "./roles.js";

const NEW_PASSWORD = { type: "password", required: true, autocomplete: "new-password", help: "At least 8 characters." };

/** @type {Page} */
export function usersPage(place) {
  /** @type {Remote<Api.User[]>} */
  const users = new Remote(place, () => get("/users"), LIVE);

  function add() {
    const user = { username: "", password: "", serverAdmin: false, directory: false };
    const save = async () => {
      /** @type {Api.User} */
      const added = await call("POST", "/users", {
        ...user,
        username: user.username.trim(),
        password: user.directory ? null : user.password,
      });
      await users.reload();
      if (!added.serverAdmin && session.projects.length) {
        editRights(added);
      }
    };
    ask({
      title: "New user",
      body: () => [
        textField("User name", bind(user, "username"), { required: true }),
        when(!user.directory, textField("Password", bind(user, "password"), NEW_PASSWORD)),
        checkbox("Logs in by the directory", bind(user, "directory")),
        checkbox("Server admin", bind(user, "serverAdmin")),
      ],
      confirm: ["Add user", save],
    });
  }

  /** @param {Api.User} user */
  function editRights(user) {
    const wanted = { serverAdmin: user.serverAdmin };
    const roles = rolesForm(user);
    const save = async () => {
      const serverAdmin = wanted.serverAdmin === user.serverAdmin ? null : wanted.serverAdmin;
      await call("PUT", path`/users/${user.username}/rights`, { serverAdmin, roles: roles.changes() });
      await Promise.all([users.reload(), refreshSession()]);
    };
    ask({
      title: `Rights of ${user.username}`,
      body: () => [
        checkbox("Server admin, with every right in every project", bind(wanted, "serverAdmin")),
        roles.fields(),
      ],
      confirm: ["Save rights", save],
    });
  }

  /** @param {Api.User} user */
  function setPassword({ username }) {
    const form = { password: "" };
    const save = () => call("PUT", path`/users/${username}/password`, form).then(() => tell("The password is set."));
    ask({
      title: `Set the password of ${username}`,
      body: () => ["This ends the user's sessions.", textField("Password", bind(form, "password"), NEW_PASSWORD)],
      confirm: ["Set password", save],
    });
  }

  /** @param {Api.User} user */
  const remove = ({ username }) =>
    ask({
      title: `Remove ${username}?`,
      body: () => "This removes the user with all their roles, and ends their sessions. What they built stays.",
      destructive: true,
      confirm: ["Remove user", () => call("DELETE", path`/users/${username}`).then(users.reload)],
    });

  /** @param {Api.User} user */
  const rights = (user) => html`
    <div class="chips">
      ${when(user.serverAdmin, badge("Server admin", "primary"))}
      ${roleBadges(user)}
      ${when(!user.serverAdmin && !Object.keys(user.roles).length, html`<span class="quiet">None</span>`)}
    </div>`;

  /** @param {Api.User} user */
  const actions = (user) => [
    iconButton(`Edit the rights of ${user.username}`, "pencil", () => editRights(user), user.username === "ADMIN"),
    iconButton(`Set the password of ${user.username}`, "key", () => setPassword(user), user.directory),
    iconButton(`Remove ${user.username}`, "trash", () => remove(user), user.username === "ADMIN"),
  ];

  return () => [
    heading("Users", {
      lead: "A role holds in one project, and counts from the user's next request.",
      actions: button("New user", add, { look: "primary", symbol: "plus-lg" }),
    }),
    users.show((all) =>
      tableCard(all, [
        [
          "User",
          (user) =>
            html`<span class="fw-medium">${user.username}</span> ${when(user.directory, badge("Directory", "info"))}`,
        ],
        ["Rights", rights],
        ["Groups", (user) => user.groups.filter((group) => group !== EVERYONE).join(", ")],
        ["Actions", actions, "hidden-title"],
      ]),
    ),
  ];
}
