import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { get, path } from "../../core/api.js";
import { count, duration, lastPart, sentence } from "../../core/format.js";
import { bind, selectField, textField } from "../../ui/fields.js";
import { PAGE_LIMIT, pagedTable, whenAndWho } from "../../ui/paging.js";
import { badge, empty, heading, onSubmit, submit, when } from "../../ui/parts.js";
import { LIVE, Remote } from "../../ui/work.js";

/** More characters than two lines hold. */
const SHOWN = 500;

const TONES = {
  answered: "success",
  pushed_down: "warning",
  refused: "danger",
  over_limit: "danger",
  invalid: "danger",
  stopped: "secondary",
  failed: "danger",
};

/** @type {[string, string][]} */
const OUTCOMES = ["", ...Object.keys(TONES)].map((outcome) => [outcome, sentence(outcome) || "Any outcome"]);

/** @param {Api.LoggedQuery} query */
const outcomeBadge = ({ outcome, reason }) =>
  outcome === "answered" && reason ? badge("Broken off", "danger") : badge(sentence(outcome), TONES[outcome]);

/** @type {Page} */
export function queryHistoryPage(place) {
  const { project } = place;
  const offset = Number(place.search.get("offset"));
  const filter = { search: place.search.get("search") ?? "", outcome: place.search.get("outcome") ?? "" };
  const form = { ...filter };
  /** @type {Remote<Api.LoggedQuery[]>} */
  const log = new Remote(
    place,
    () =>
      get(withSearch(path`/projects/${project}/queries`, { ...filter, offset: `${offset}`, limit: `${PAGE_LIMIT}` })),
    LIVE,
  );
  const editor = inProject(project, "query");
  const here = inProject(project, "query", "history");
  /** @param {number} from */
  const page = (from) => withSearch(here, { ...filter, offset: String(from) });
  const search = () => go(withSearch(here, form));

  const searchForm = () => html`
    <form class="line" role="search" @submit=${onSubmit(search)}>
      ${textField("Search", bind(form, "search"), { bare: true, type: "search", placeholder: "Any part of the SQL, or a user" })}
      <div class="actions">
        ${selectField("Outcome", { value: form.outcome, set: (outcome) => go(withSearch(here, { ...form, outcome })) }, OUTCOMES, { bare: true })}
        ${submit("Search", false, "plain")}
      </div>
    </form>`;

  /** @param {Api.LoggedQuery["scans"][number]} scan */
  const source = ({ cube, dimensions, kept_rows }) =>
    `${cube}${kept_rows ? ", kept rows" : ""} (${dimensions.map(lastPart).join(", ")})`;

  /** @param {Api.LoggedQuery} query */
  const statement = ({ sql, sql_whole, reason, scans }) => html`
    ${
      sql_whole
        ? html`<a class="statement cause" href=${withSearch(editor, { sql })}>${sql.slice(0, SHOWN)}</a>`
        : html`<span class="statement cause">${sql.slice(0, SHOWN)}</span>
            <div class="text-warning-emphasis">The log has only the start of this long query, so it cannot be opened.</div>`
    }
    <div class="quiet cause">
      ${reason ?? scans.map(source).join("; ")}
    </div>`;

  /** @param {Api.LoggedQuery[]} all */
  const listing = (all) =>
    pagedTable(all, offset, page, [
      ["Query", statement],
      ["Outcome", outcomeBadge],
      ["When", ({ time, user, protocol }) => whenAndWho(time, protocol ? `${user}, by ${protocol}` : user)],
      ["Rows read", (query) => when(query.outcome === "answered", count(query.rows_read)), "end"],
      ["Rows", (query) => when(!query.reason, count(query.rows_returned)), "end"],
      ["Duration", (query) => duration(query.duration_ms), "end"],
    ]);

  const none = () =>
    filter.search || filter.outcome
      ? empty("search", "No such queries", "The log keeps only the latest ones.")
      : empty("clock-history", "No queries yet", "Those that tools and programs send are listed too.");

  return () => [
    heading("Query history", { up: ["Query", editor], lead: "Choose a query to open it in the editor." }),
    searchForm(),
    log.show((all) => (all.length ? listing(all) : none())),
  ];
}
