import { html } from "lit-html";
import { call, get, path } from "../core/api.js";
import { EVERYONE } from "../core/session.js";
import { ask } from "../ui/dialog.js";
import { bind, picker, textField } from "../ui/fields.js";
import { button, heading, iconButton, tableCard, when } from "../ui/parts.js";
import { LIVE, Remote } from "../ui/work.js";
import { roleBadges, rolesForm } from "./roles.js";

/** @type {Page} */
export function groupsPage(place) {
  /** @type {Remote<[Api.UserGroup[], Api.User[]]>} */
  const all = new Remote(place, () => Promise.all([get("/groups"), get("/users")]), LIVE);

  function add() {
    const group = { name: "" };
    const save = async () => {
      /** @type {Api.UserGroup} */
      const added = await call("POST", "/groups", { name: group.name.trim() });
      await all.reload();
      edit(added);
    };
    const help = "The members of the directory's group of that name, if there is one, are in it too.";
    ask({
      title: "New group",
      body: () => textField("Group name", bind(group, "name"), { required: true, help }),
      confirm: ["Add group", save],
    });
  }

  /** @param {Api.UserGroup} group */
  function edit(group) {
    const wanted = { members: group.members };
    const roles = rolesForm(group);
    /** @type {[string, string][]} */
    const users = (all.value?.[1] ?? []).map(({ username }) => [username, username]);
    const save = async () => {
      const moved = [...wanted.members, ...group.members].filter(
        (name) => wanted.members.includes(name) !== group.members.includes(name),
      );
      const members = Object.fromEntries(moved.map((name) => [name, wanted.members.includes(name)]));
      await call("PUT", path`/groups/${group.name}`, { members, roles: roles.changes() });
      await all.reload();
    };
    ask({
      title: `Group ${group.name}`,
      body: () => [when(group.name !== EVERYONE, picker("Members", bind(wanted, "members"), users)), roles.fields()],
      confirm: ["Save group", save],
    });
  }

  /** @param {Api.UserGroup} group */
  const remove = ({ name }) =>
    ask({
      title: `Remove ${name}?`,
      body: () => "Its members lose its roles.",
      destructive: true,
      confirm: ["Remove group", () => call("DELETE", path`/groups/${name}`).then(all.reload)],
    });

  /** @param {Api.UserGroup} group */
  const actions = (group) => [
    iconButton(`Edit ${group.name}`, "pencil", () => edit(group)),
    iconButton(`Remove ${group.name}`, "trash", () => remove(group), group.name === EVERYONE),
  ];

  return () => [
    heading("Groups", {
      lead: "A member has the group's roles and rules, as well as their own.",
      actions: button("New group", add, { look: "primary", symbol: "plus-lg" }),
    }),
    all.show(([groups]) =>
      tableCard(groups, [
        ["Group", (group) => html`<span class="fw-medium">${group.name}</span>`],
        ["Members", (group) => (group.name === EVERYONE ? "Everyone" : group.members.join(", "))],
        ["Roles", (group) => html`<div class="chips">${roleBadges(group)}</div>`],
        ["Actions", actions, "hidden-title"],
      ]),
    ),
  ];
}
