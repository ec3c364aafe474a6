import { call, get, server } from "./api.js";
import { redraw } from "./redraw.js";

// Scripts cannot see the cookie. This note saves asking the server when there can be none.
const SIGNED_IN = "kylin.signed-in";
export const EVERYONE = "ALL_USERS";
const ROLES = ["query", "operate", "admin"];

/** @type {{ user: Api.User | null, projects: Api.Project[], expired: boolean }} */
export const session = { user: null, projects: [], expired: false };

server.addEventListener("signed-out", () => {
  session.expired ||= session.user !== null;
  localStorage.removeItem(SIGNED_IN);
  redraw();
});

/** Reads the user's rights and projects, which may have changed. */
export async function refreshSession() {
  if (localStorage.getItem(SIGNED_IN)) {
    /** @type {[Api.User, Api.Project[]]} */
    const [user, projects] = await Promise.all([get("/user/authentication"), get("/projects")]);
    Object.assign(session, { user, projects, expired: false });
    redraw();
  }
}

/** @type {(name: string, password: string) => Promise<void>} */
export async function signIn(name, password) {
  const pair = btoa(String.fromCharCode(...new TextEncoder().encode(`${name}:${password}`)));
  await call("POST", "/user/authentication", {}, { headers: { Authorization: `Basic ${pair}` } });
  localStorage.setItem(SIGNED_IN, "true");
  await refreshSession();
}

export async function signOut() {
  await call("POST", "/user/logout");
  localStorage.removeItem(SIGNED_IN);
  location.assign("/kylin/");
}

export const isServerAdmin = () => session.user?.serverAdmin ?? false;

/** @type {(user: Api.RoleHolder | null, project: string) => Api.Role | undefined} */
export const roleOf = (user, project) =>
  Object.entries(user?.roles ?? {}).find(([name]) => name.toLowerCase() === project.toLowerCase())?.[1];

/** @param {string} project */
export const isRuled = (project) => session.user?.ruled.some((name) => name.toLowerCase() === project.toLowerCase());

/**
 * A rule closes a project's models and cubes.
 * @type {(section: string, project: string) => boolean | undefined}
 */
export const isClosed = (section, project) => ["Models", "Cubes"].includes(section) && isRuled(project);

/** @param {string} project */
export const firstPageOf = (project) => (isRuled(project) ? "query" : "cubes");

/**
 * Decides only what to show. The server judges each call itself.
 * @type {(role: Api.Role | "server", project: string) => boolean}
 */
export const may = (role, project) =>
  isServerAdmin() || (role !== "server" && ROLES.indexOf(roleOf(session.user, project) ?? "") >= ROLES.indexOf(role));
