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
 */
export function rolesForm(holder) {
  /** @type {{ project: string, role: string }[]} */
  const roles = session.projects.map(({ name }) => ({ project: name, role: roleOf(holder, name) ?? "" }));
  return {
    fields: () => roles.map((each) => selectField(`Role in ${each.project}`, bind(each, "role"), ROLES)),
    /** Only these are sent, so that another admin's changes meanwhile stay. */
    changes: () =>
      Object.fromEntries(
        roles
          .filter((each) => each.role !== (roleOf(holder, each.project) ?? ""))
          .map(({ project, role }) => [project, role]),
      ),
  };
}

/** @param {Api.RoleHolder} holder */
export const roleBadges = (holder) =>
  Object.entries(holder.roles).map(([project, role]) => badge(`${project}: ${role}`, "secondary"));
