import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { call } from "../../core/api.js";
import { may } from "../../core/session.js";
import { button, link, list, notice, waiting, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";
import { openProposed } from "../design/proposed.js";

/**
 * Takes an admin from a query that no cube answers to the change that would. The server samples the source to
 * choose it, so it is asked only on a click.
 * @type {(place: Place, sql: string) => () => Content}
 */
export function remedyFor({ project, left }, sql) {
  const action = new Action();
  const newCube = withSearch(inProject(project, "cube-from-sql"), { sql, design: "now" });
  /** @type {Api.Remedy | undefined} */
  let choices;

  /** @param {Api.Remedy["changes"][number]} change */
  const open = ({ cube, reasons, cube_desc }) =>
    openProposed(project, { cube_desc, edits: cube, reason: `Changed to answer your query. ${reasons.join(" ")}` });

  async function find() {
    /** @type {Api.Remedy} */
    const found = await call("POST", "/design/remedy", { project, sql }, { signal: left });
    const [change, ...more] = found.changes;
    if (change && !more.length) {
      open(change);
    } else if (change || found.sufficient.length) {
      choices = found;
    } else {
      go(newCube);
    }
  }

  /** @param {Api.Remedy} found */
  const offer = ({ changes, sufficient }) =>
    changes.length
      ? notice("info", [
          "The query needs a change to each of these cubes:",
          list(
            changes.map(
              (each) =>
                html`${each.reasons.join(" ")} ${button(`Edit ${each.cube}`, () => open(each), { small: true })}`,
            ),
          ),
        ])
      : notice(
          "info",
          [
            "These cubes have all the dimensions and measures that it needs of their own tables. Any other table needs a new cube. Otherwise see whether they are enabled, built for that time, and up to date:",
            list(sufficient.map((cube) => link(cube, inProject(project, "cubes", cube)))),
          ],
          button("Design a new cube", newCube, { small: true }),
        );

  const start = () => html`
    <div class="actions">
      ${button("Make a cube answer this", () => action.run(find), { symbol: "magic", disabled: action.busy })}
      <span class="quiet">It opens a draft, and saves nothing.</span>
    </div>`;

  return () =>
    when(may("admin", project), () => [
      choices ? offer(choices) : start(),
      when(action.busy, waiting("Sampling the source…")),
      action.failure(),
    ]);
}
