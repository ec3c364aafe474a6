import { call, get, server } from "./api.js";
import { isWatched } from "./presence.js";
import { redraw } from "./redraw.js";

// Scripts cannot see the cookie. This note of its user saves asking the server when there can be none,
// and tells the other tabs, which share the cookie, when it has changed hands.
const SIGNED_IN = "kylin.signed-in";
export const EVERYONE = "ALL_USERS";
const ROLES = ["query", "operate", "admin"];
const FOLLOW_MILLIS = 5000;
/** A call about the session itself cannot wait for the next one. */
const ONCE = { resumes: false };

/** @type {{ user: Api.User | null, projects: Api.Project[], expired: boolean }} */
export const session = { user: null, projects: [], expired: false };

server.addEventListener("signed-out", () => {
  session.expired ||= session.user !== null;
  localStorage.removeItem(SIGNED_IN);
  redraw();
});

const follow = () => refreshSession().catch(() => "A page's own calls say what is wrong.");
addEventListener("storage", ({ key, newValue }) => {
  if (key === SIGNED_IN) {
    // Until the server has said who it is now, nothing may be done in the former user's name.
    session.expired ||= session.user !== null && session.user.username !== newValue;
    redraw();
    follow();
  }
});
addEventListener("focus", follow);
addEventListener("hashchange", follow);
setInterval(() => document.hasFocus() && isWatched() && follow(), FOLLOW_MILLIS);

/** Reads the user's rights and projects, which may have changed. */
export async function refreshSession() {
  if (localStorage.getItem(SIGNED_IN)) {
    /** @type {Api.User} */
    const user = await call("GET", "/user/authentication", undefined, ONCE);
    /** @type {Api.Project[]} */
    const projects = await call("GET", "/projects", undefined, ONCE);
    const same = user.username === session.user?.username;
    Object.assign(session, { user, projects, expired: false });
    server.dispatchEvent(new CustomEvent("signed-in", { detail: { same } }));
    redraw();
  }
}

/** For a page, which goes on after an ended session. */
export async function freshProjects() {
  session.projects = await get("/projects");
  return session.projects;
}

/** @type {(name: string, password: string) => Promise<void>} */
export async function signIn(name, password) {
  const pair = btoa(String.fromCharCode(...new TextEncoder().encode(`${name}:${password}`)));
  /** @type {Api.User} */
  const user = await call("POST", "/user/authentication", {}, { ...ONCE, headers: { Authorization: `Basic ${pair}` } });
  localStorage.setItem(SIGNED_IN, user.username);
  await refreshSession();
}

export async function signOut() {
  await call("POST", "/user/logout", undefined, ONCE);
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
