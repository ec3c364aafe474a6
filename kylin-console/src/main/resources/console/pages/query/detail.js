import { html } from "lit-html";
import { inProject, withSearch } from "../../core/address.js";
import { call } from "../../core/api.js";
import { counted } from "../../core/format.js";
import { may } from "../../core/session.js";
import { ask } from "../../ui/dialog.js";
import { button, notice, waiting, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";
import { namedRanges, remarksOn } from "./remarks.js";
import { remedyFor } from "./remedy.js";
import { rowsOf } from "./rows.js";

/** A total may have very many rows behind it. The editor can ask for more. */
const LIMIT = 1000;

/** @type {(place: Place, sql: string) => () => Content} */
function notKept(place, sql) {
  const remedy = remedyFor(place, sql);
  const who = may("admin", place.project) ? "" : " An admin of this project can have a cube keep them.";
  return () => [notice("warning", `No cube keeps the rows behind this total.${who}`), remedy()];
}

/** @param {Api.Answer} answer */
const cubesRead = ({ scans }) => [...new Set(scans.map(({ cube }) => cube))];

/** @param {Api.Answer} answer */
const originOf = (answer) =>
  answer.pushDown ? "the source as it is now" : `what is built of ${cubesRead(answer).join(", ") || "a cube"}`;

/**
 * The source and each cube may hold other rows than the next.
 * @type {(total: Api.Answer, rows: Api.Answer) => Content}
 */
const mismatch = (total, rows) =>
  when(
    total.pushDown !== rows.pushDown || cubesRead(rows).some((cube) => !cubesRead(total).includes(cube)),
    notice(
      "warning",
      `These rows may not add up to the total. They come from ${originOf(rows)}, and the total from ${originOf(total)}.`,
    ),
  );

/** @type {(place: Place, detail: Api.Detail, total: Api.Answer, answer: Api.Answer) => () => Content} */
function listing({ project }, { sql, left_out }, total, answer) {
  const rows = rowsOf("Detail", answer);
  const source = answer.pushDown ? ", read from the source as it is now" : "";
  const ends = answer.unbuilt.filter(({ end }) => end === null);
  return () => [
    html`
      <div class="actions">
        <span class="me-auto">${counted(answer.results.length, "row")}${source}</span>
        ${button("Open in the editor", withSearch(inProject(project, "query"), { sql }))}${rows.csv()}
      </div>`,
    mismatch(total, answer),
    remarksOn(answer, LIMIT),
    rows.grid(),
    when(
      left_out.length,
      html`<span class="quiet">No cube keeps these columns of the rows: ${left_out.join(", ")}.</span>`,
    ),
    when(ends.length, html`<span class="quiet">Not built yet: ${namedRanges(ends)}</span>`),
  ];
}

/**
 * Shows the rows behind one row of a query's answer.
 * @type {(place: Place, sql: string, total: Api.Answer, row: Api.Row) => void}
 */
export function showDetail(place, sql, total, row) {
  const { project, left: signal } = place;
  const action = new Action();
  /** @type {(() => Content) | undefined} */
  let draw;
  action.run(async () => {
    /** @type {Api.Detail} */
    const detail = await call("POST", "/query/detail", { project, sql, row }, { signal });
    draw = detail.answerable
      ? listing(
          place,
          detail,
          total,
          await call("POST", "/query", { project, sql: detail.sql, limit: LIMIT }, { signal }),
        )
      : notKept(place, detail.sql);
  });
  ask({
    title: "The rows behind this row",
    wide: true,
    body: () => [
      html`<span class="quiet cause">${row.map((value, position) => `${total.columnMetas[position]?.label}: ${value ?? "NULL"}`).join(" · ")}</span>`,
      when(action.busy, waiting()),
      action.failure(),
      draw?.(),
    ],
  });
}
