import { html } from "lit-html";
import { inProject, withSearch } from "../../core/address.js";
import { get, path } from "../../core/api.js";
import { count, duration, lastPart, sentence } from "../../core/format.js";
import { PAGE_LIMIT, pagedTable, whenAndWho } from "../../ui/paging.js";
import { badge, empty, heading, when } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";

const TONES = {
  answered: "success",
  pushed_down: "warning",
  refused: "danger",
  over_limit: "danger",
  failed: "danger",
};

/** @type {Page} */
export function queryHistoryPage(place) {
  const { project } = place;
  const offset = Number(place.search.get("offset"));
  /** @type {Remote<Api.LoggedQuery[]>} */
  const log = new Remote(place, () => get(path`/projects/${project}/queries?offset=${offset}&limit=${PAGE_LIMIT}`));
  const editor = inProject(project, "query");
  /** @param {number} from */
  const page = (from) => withSearch(inProject(project, "query", "history"), { offset: String(from) });

  /** @param {Api.LoggedQuery["scans"][number]} scan */
  const source = ({ cube, dimensions, kept_rows }) =>
    `${cube}${kept_rows ? ", kept rows" : ""} (${dimensions.map(lastPart).join(", ")})`;

  /** @param {Api.LoggedQuery} query */
  const statement = ({ sql, reason, scans }) => html`
    <a class="statement cause" href=${withSearch(editor, { sql })}>${sql}</a>
    <div class="quiet cause">
      ${reason ?? scans.map(source).join("; ")}
    </div>`;

  /** @param {Api.LoggedQuery[]} all */
  const listing = (all) =>
    pagedTable(all, offset, page, [
      ["Query", statement],
      ["Outcome", ({ outcome }) => badge(sentence(outcome), TONES[outcome])],
      ["When", ({ time, user, protocol }) => whenAndWho(time, protocol ? `${user}, by ${protocol}` : user)],
      ["Rows read", (query) => when(query.outcome === "answered", count(query.rows_read)), "end"],
      ["Rows", (query) => when(!query.reason, count(query.rows_returned)), "end"],
      ["Duration", (query) => duration(query.duration_ms), "end"],
    ]);

  return () => [
    heading("Query history", { up: ["Query", editor], lead: "Choose a query to open it in the editor." }),
    log.show((all) =>
      all.length
        ? listing(all)
        : empty("clock-history", "No queries yet", "Those sent by JDBC and REST are listed too."),
    ),
  ];
}
