import { html, render } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { inProject } from "./core/address.js";
import { keepDrawn, redraw } from "./core/redraw.js";
import { firstPageOf, isClosed, may, refreshSession, session } from "./core/session.js";
import { signInPage } from "./pages/sign-in.js";
import { routeOf } from "./routes.js";
import { sidebar } from "./sidebar.js";
import { closeDialog, overlays } from "./ui/dialog.js";
import { button, empty, waiting } from "./ui/parts.js";
import { Action } from "./ui/work.js";

const LAST_PROJECT = "kylin.project";

/** @type {{ user: string, barrier: string | undefined, section: string, place: Place, draw: () => Content, leave: AbortController } | undefined} */
let visit;
const startUp = new Action();
const signInForm = signInPage();

/** @param {string | null} name */
const projectNamed = (name) => session.projects.find((each) => each.name.toLowerCase() === name?.toLowerCase());
const lastProject = () => projectNamed(localStorage.getItem(LAST_PROJECT)) ?? session.projects[0];

const presentRoute = () => routeOf(location.hash.slice(1));

/** @type {(title: string, text: string) => Page} */
const deadEnd = (title, text) => () => () => empty("signpost-split", title, text, button("Projects", "#/projects"));

/**
 * Why the user cannot have the page, if so.
 * @type {(route: ReturnType<typeof routeOf>) => [title: string, text: string] | undefined}
 */
function barrierTo(route) {
  if (!route) {
    return ["No such page", "Check the address, or start from your projects."];
  }
  if (route.project && !projectNamed(route.project)) {
    return ["No such project", `There is no project '${route.project}' in which you have a role.`];
  }
  if (route.role && !may(route.role, route.project)) {
    const needed = route.role === "server" ? "a server admin" : `the role ${route.role}`;
    return ["Not for your role", `This page needs ${needed}. A server admin can change your rights.`];
  }
  if (isClosed(route.section, route.project)) {
    return ["Not under a rule", "A rule applies to you here, which leaves only queries and the list of tables."];
  }
  return undefined;
}

/** @param {string} user */
function arrive(user) {
  if (location.hash.length <= 2) {
    const home = lastProject();
    history.replaceState(null, "", home ? inProject(home.name, firstPageOf(home.name)) : "#/projects");
  }
  const route = presentRoute();
  const { section = "", name = "", search = new URLSearchParams() } = route ?? {};
  const project = projectNamed(route?.project ?? null)?.name ?? "";
  if (project) {
    localStorage.setItem(LAST_PROJECT, project);
  }
  document.title = [name, section, project, "Kylin MR"].filter(Boolean).join(" · ");
  const leave = new AbortController();
  const place = { project, name, search, left: leave.signal, hasUnsavedWork: () => false };
  const barrier = barrierTo(route);
  const page = route && !barrier ? route.page : deadEnd(barrier?.[0] ?? "", barrier?.[1] ?? "");
  return { user, barrier: barrier?.[0], section, place, leave, draw: page(place) };
}

function depart() {
  visit?.leave.abort();
  visit = undefined;
  closeDialog();
}

const focusPage = () => document.querySelector("main")?.focus({ preventScroll: true });

function screen() {
  // A visit outlives its session, so that signing in again loses no work.
  if (!session.user || session.expired) {
    return startUp.busy ? waiting() : signInForm();
  }
  if (visit?.user !== session.user.username || (visit.barrier && visit.barrier !== barrierTo(presentRoute())?.[0])) {
    depart();
    visit = arrive(session.user.username);
  }
  return html`
    <button type="button" class="btn btn-primary skip visually-hidden-focusable" @click=${focusPage}>Skip to the page</button>
    ${sidebar(visit.place.project || lastProject()?.name, visit.section)}
    <div class="beside-sidebar"><main tabindex="-1">${keyed(visit, visit.draw())}</main></div>
    ${overlays()}`;
}

addEventListener("hashchange", (event) => {
  if (visit?.place.hasUnsavedWork() && !confirm("Leave this page, and lose the changes that you have not saved?")) {
    history.replaceState(null, "", event.oldURL);
    return;
  }
  depart();
  scrollTo(0, 0);
  focusPage();
  redraw();
});
addEventListener("beforeunload", (event) => visit?.place.hasUnsavedWork() && event.preventDefault());

startUp.run(refreshSession);
keepDrawn(() => render(screen(), document.body));
