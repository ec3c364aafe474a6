import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { get } from "../../core/api.js";
import { session } from "../../core/session.js";
import { card, code, figures, heading, notice, table, when } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";

/** @type {(tools: [name: string, how: Content, text?: string][]) => Html} */
const recipes = (tools) =>
  table(tools, [
    ["Tool", ([name]) => html`<span class="fw-medium text-nowrap">${name}</span>`],
    [
      "How",
      ([name, how, text]) =>
        html`<div class="d-grid gap-1">${when(how, html`<span>${how}</span>`)}${text && code(name, text)}</div>`,
    ],
  ]);

/** @param {string} word */
const forShell = (word) => (/^[\w.@:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(project: string, port: number, connection: Api.Connection) => Content} */
function byPostgres(project, port, { loopback, tls }) {
  const user = session.user?.username ?? "";
  // Behind a proxy, the console's host is not the one that reaches a port on loopback.
  const host = loopback && !/^(localhost|127\.|\[::1])/.test(location.hostname) ? "127.0.0.1" : location.hostname;
  const bareHost = host.replace(/[[\]]/g, "");
  const address = `${host}:${port}/${project}${tls ? "?sslmode=require" : ""}`;
  const login = `${encodeURIComponent(user)}:PASSWORD@`;
  const odbc = `Server=${bareHost};Port=${port};Database=${project};Uid=${user};Pwd=PASSWORD${tls ? ";SSLmode=require" : ""}`;
  const fields = figures([
    ["Host", bareHost],
    ["Port", String(port)],
    ["Database", project],
    ["User", user, "With your password"],
    ["TLS", tls ? "Required" : "Off"],
  ]);
  const local =
    "Only tools on the server's own machine can connect. For others, a server admin sets kylin.server.address.";
  return [
    card("Choose PostgreSQL in your tool", [fields, when(loopback, notice("info", local))], {
      lead: "The server speaks PostgreSQL's protocol, so the tool's own driver will do.",
    }),
    card(
      "For each tool",
      recipes([
        ["Tableau", "The PostgreSQL connector, with a live connection. An extract would ask for every row."],
        ["Power BI", "The PostgreSQL connector with DirectQuery, and this as the server:", `${host}:${port}`],
        ["Superset", "", `postgresql://${login}${address}`],
        ["JDBC", "", `jdbc:postgresql://${address}`],
        ["ODBC", "", `Driver=PostgreSQL Unicode;${odbc}`],
        ["Python", "", `sqlalchemy.create_engine("postgresql+psycopg://${login}${address}")`],
        ["psql", "", `psql -h ${bareHost} -p ${port} -U ${forShell(user)} ${project}`],
      ]),
      { lead: "Tableau, Power BI and Superset themselves have not been tried against Kylin MR." },
    ),
  ];
}

/** @type {Page} */
export function connectPage(place) {
  const { project } = place;
  /** @type {Remote<Api.Connection>} */
  const connection = new Remote(place, () => get("/connection"));
  const isHttps = location.protocol === "https:";
  const driver = `jdbc:kylin://${location.hostname}:${location.port || (isHttps ? 443 : 80)}/${project}`;
  const closed =
    "This server has no port open for PostgreSQL's clients. A server admin can set kylin.server.postgres-port.";
  return () => [
    heading("Connect a tool", {
      up: ["Query", inProject(project, "query")],
      lead: `Query the project ${project} from a BI tool or a program.`,
    }),
    connection.show((found) => [
      found.postgres_port === null ? notice("warning", closed) : byPostgres(project, found.postgres_port, found),
      card(
        "For programs that were written for Apache Kylin",
        recipes([
          ["Kylin's driver", when(isHttps, "With the property ssl=true."), driver],
          [
            "REST",
            `POST {"project": "${project}", "sql": "…"} with HTTP Basic authentication to:`,
            `${location.origin}/kylin/api/query`,
          ],
        ]),
      ),
    ]),
  ];
}
