import { call, path } from "../core/api.js";
import { roleOf, session } from "../core/session.js";
import { bind, selectField } from "../ui/fields.js";
import { badge } from "../ui/parts.js";

/** @type {[string, string][]} */
const ROLES = [
  ["", "No role"],
  ["query", "query: asks questions"],
  ["operate", "operate: also builds, and steers jobs"],
  ["admin", "admin: also designs and deletes"],
];

/**
 * The fields for the roles of a user or a group.
 * @param {Api.RoleHolder} holder
 * @param {string} route the holder's path
 */
export function rolesForm(holder, route) {
  /** @type {{ project: string, role: string }[]} */
  const roles = session.projects.map(({ name }) => ({ project: name, role: roleOf(holder, name) ?? "" }));
  return {
    fields: () => roles.map((each) => selectField(`Role in ${each.project}`, bind(each, "role"), ROLES)),
    async save() {
      for (const { project, role } of roles.filter((each) => each.role !== (roleOf(holder, each.project) ?? ""))) {
        await call(role ? "PUT" : "DELETE", route + path`/roles/${project}`, { role });
      }
    },
  };
}

/** @param {Api.RoleHolder} holder */
export const roleBadges = (holder) =>
  Object.entries(holder.roles).map(([project, role]) => badge(`${project}: ${role}`, "secondary"));
