import { html } from "lit-html";
import { call, get, path } from "../../core/api.js";
import { counted, moment, sentence } from "../../core/format.js";
import { may } from "../../core/session.js";
import { ask, tell } from "../../ui/dialog.js";
import { badge, button, empty, tableCard, when } from "../../ui/parts.js";
import { Remote } from "../../ui/work.js";
import { rangeList } from "./facts.js";

/** @param {Api.Range[]} ranges */
const brief = (ranges) =>
  ranges.length > 3 ? counted(ranges.length, "segment") : ranges.map(({ range }) => html`<div>${range}</div>`);

/** @type {import("./cube.js").Tab} */
export function historyTab(place, changed) {
  const { project, name } = place;
  /** @type {Remote<Api.Operation[]>} */
  const history = new Remote(
    place,
    () => get(path`/cubes/${name}/history`),
    () => 5000,
  );

  /** @param {Api.Operation} entry */
  function askToRollBack({ id, operation, added, retired }) {
    const rollBack = async () => {
      await call("PUT", path`/cubes/${name}/rollback`, { operation: id });
      await Promise.all([history.reload(), changed()]);
      tell(`Rolled back operation ${id}.`);
    };
    ask({
      title: `Roll back operation ${id}, ${operation}?`,
      body: () => [
        when(added.length, html`<div>This removes:${rangeList(added)}</div>`),
        when(retired.length, html`<div>This brings back:${rangeList(retired)}</div>`),
        "Later merges of these segments are undone too. The rollback can itself be rolled back.",
      ],
      destructive: true,
      confirm: ["Roll back", rollBack],
    });
  }

  /** @param {Api.Operation} entry */
  function undo(entry) {
    if (entry.undone_by !== null) {
      return badge(`Undone by ${entry.undone_by}`, "secondary");
    }
    if (!entry.retired.every(({ stored }) => stored)) {
      return badge("Data expired", "secondary");
    }
    const changesSegments = entry.added.length + entry.retired.length > 0;
    return when(
      changesSegments && may("admin", project),
      button("Roll back", () => askToRollBack(entry), { small: true }),
    );
  }

  return () =>
    history.show((all) =>
      all.length
        ? tableCard(all.toReversed(), [
            ["No.", (entry) => entry.id],
            [
              "Operation",
              ({ operation, undoes }) =>
                html`<span class="fw-medium">${sentence(operation)}</span>${when(undoes.length, ` of ${undoes.join(", ")}`)}`,
            ],
            ["When", (entry) => html`${moment(entry.time)}<div class="quiet">${entry.user}</div>`],
            ["Added", (entry) => brief(entry.added)],
            ["Retired", (entry) => brief(entry.retired)],
            ["Undo", undo, "hidden-title"],
          ])
        : empty(
            "clock-history",
            "No history yet",
            "Builds, merges and deletions are listed here, and can be rolled back.",
          ),
    );
}
