import {
  badMessagesPage,
  cuboidsPage,
  definitionPage,
  historyPage,
  segmentsPage,
  verifyPage,
} from "./pages/cube/cube.js";
import { cubesPage } from "./pages/cube/cubes.js";
import { databasePage, hivePage } from "./pages/data/hive.js";
import { tablePage } from "./pages/data/table.js";
import { tablesPage } from "./pages/data/tables.js";
import { uploadPage } from "./pages/data/upload.js";
import { designerPage } from "./pages/design/designer.js";
import { groupsPage } from "./pages/groups.js";
import { jobPage } from "./pages/job/job.js";
import { jobsPage } from "./pages/job/jobs.js";
import { modelEditorPage } from "./pages/model/editor.js";
import { modelPage, modelsPage } from "./pages/model/models.js";
import { projectsPage } from "./pages/projects.js";
import { connectPage } from "./pages/query/connect.js";
import { fromSqlPage } from "./pages/query/from-sql.js";
import { queryHistoryPage } from "./pages/query/history.js";
import { queryPage } from "./pages/query/query.js";
import { rulesPage } from "./pages/rules.js";
import { settingsPage } from "./pages/settings.js";
import { usersPage } from "./pages/users.js";

/** @typedef {[pattern: string, section: string, page: Page, role?: Api.Role | "server"]} Route */

/** @type {Route[]} */
const ROUTES = [
  ["/projects", "Projects", projectsPage],
  ["/users", "Users", usersPage, "server"],
  ["/groups", "Groups", groupsPage, "server"],
  ["/projects/:project/rules", "Rules", rulesPage, "server"],
  ["/projects/:project/settings", "Settings", settingsPage, "admin"],
  ["/projects/:project/tables", "Data", tablesPage, "query"],
  ["/projects/:project/tables/:name", "Data", tablePage, "query"],
  ["/projects/:project/hive", "Data", hivePage, "server"],
  ["/projects/:project/hive/:name", "Data", hivePage, "server"],
  ["/projects/:project/database", "Data", databasePage, "server"],
  ["/projects/:project/database/:name", "Data", databasePage, "server"],
  ["/projects/:project/upload", "Data", uploadPage, "server"],
  ["/projects/:project/models", "Models", modelsPage, "query"],
  ["/projects/:project/new-model", "Models", modelEditorPage, "admin"],
  ["/projects/:project/models/:name", "Models", modelPage, "query"],
  ["/projects/:project/models/:name/edit", "Models", modelEditorPage, "admin"],
  ["/projects/:project/cubes", "Cubes", cubesPage, "query"],
  ["/projects/:project/cube-from-sql", "Cubes", fromSqlPage, "admin"],
  ["/projects/:project/new-cube", "Cubes", designerPage, "admin"],
  ["/projects/:project/cubes/:name", "Cubes", segmentsPage, "query"],
  ["/projects/:project/cubes/:name/cuboids", "Cubes", cuboidsPage, "query"],
  ["/projects/:project/cubes/:name/definition", "Cubes", definitionPage, "query"],
  ["/projects/:project/cubes/:name/history", "Cubes", historyPage, "operate"],
  ["/projects/:project/cubes/:name/verify", "Cubes", verifyPage, "operate"],
  ["/projects/:project/cubes/:name/bad-messages", "Cubes", badMessagesPage, "admin"],
  ["/projects/:project/cubes/:name/edit", "Cubes", designerPage, "admin"],
  ["/projects/:project/jobs", "Jobs", jobsPage, "operate"],
  ["/projects/:project/jobs/:name", "Jobs", jobPage, "operate"],
  ["/projects/:project/query", "Query", queryPage, "query"],
  ["/projects/:project/query/connect", "Query", connectPage, "query"],
  ["/projects/:project/query/history", "Query", queryHistoryPage, "query"],
];

/** @param {string} address the part after the `#` */
export function routeOf(address) {
  const [, path = "", search = ""] = /^([^?]*)\??(.*)$/.exec(address) ?? [];
  for (const [pattern, section, page, role] of ROUTES) {
    // Names have letters, digits, _, - and inner dots alone, so none can step out of a REST path.
    const match = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>\\w[\\w.-]*)")}$`).exec(path);
    if (match) {
      const { project = "", name = "" } = match.groups ?? {};
      return { section, page, role, project, name, search: new URLSearchParams(search) };
    }
  }
  return undefined;
}
