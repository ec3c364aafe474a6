import { html } from "lit-html";
import { get, path } from "../../core/api.js";
import { counted, moment, sentence } from "../../core/format.js";
import { may } from "../../core/session.js";
import { tell } from "../../ui/dialog.js";
import { badge, button, empty, notice, tableCard, when } from "../../ui/parts.js";
import { LIVE, Remote } from "../../ui/work.js";
import { askToChange } from "./change.js";

/** @param {Api.Range[]} ranges */
const brief = (ranges) =>
  ranges.length > 3 ? counted(ranges.length, "segment") : ranges.map(({ range }) => html`<div>${range}</div>`);

/** @type {(place: Place) => Remote<Api.Operation[]>} */
const historyOf = (place) => new Remote(place, () => get(path`/cubes/${place.name}/history`), LIVE);

/** @param {Api.Operation} entry */
const changesSegments = (entry) => entry.added.length + entry.retired.length > 0;

/** @type {(cube: Api.Cube, entry: Api.Operation, changed: () => Promise<unknown>) => void} */
function askToRollBack(cube, { id, operation }, changed) {
  /** @param {() => Promise<{ notes: string[] }>} send */
  async function rollBack(send) {
    const { notes } = await send();
    await changed();
    tell(`Rolled back operation ${id}.`, notes);
  }
  askToChange(cube.name, {
    title: `Roll back operation ${id}, ${operation}?`,
    request: () => ["rollback", { operation: id }],
    aside: [
      when(
        cube.status === "DISABLED",
        notice("info", "The cube is disabled, and stays so. Enable it afterwards, for it to answer queries."),
      ),
      "The rollback can itself be rolled back.",
    ],
    destructive: true,
    confirm: ["Roll back", rollBack],
  });
}

/**
 * For a cube without segments, offers those that a drop, a purge or a deletion has just taken.
 * @type {import("./cube.js").Tab}
 */
export function offerToUndo(place, changed) {
  /** @type {Remote<Api.Operation[]> | undefined} */
  let history;
  return (cube) => {
    history ??= may("admin", place.project) ? historyOf(place) : undefined;
    const last = history?.value?.findLast(changesSegments);
    return last?.retired.length && !last.added.length && last.retired.every(({ stored }) => stored)
      ? notice(
          "info",
          `The ${last.operation} by ${last.user} on ${moment(last.time)} retired ${counted(last.retired.length, "segment")}, whose data is still kept.`,
          button("Bring back", () => askToRollBack(cube, last, changed), { small: true }),
        )
      : null;
  };
}

/** @type {import("./cube.js").Tab} */
export function historyTab(place, changed) {
  const history = historyOf(place);
  const reload = () => Promise.all([history.reload(), changed()]);

  /** @type {(cube: Api.Cube, entry: Api.Operation) => Content} */
  function undo(cube, entry) {
    if (entry.undone_by !== null) {
      return badge(`Undone by ${entry.undone_by}`, "secondary");
    }
    if (!entry.retired.every(({ stored }) => stored)) {
      return badge("Data expired", "secondary");
    }

    return when(
      changesSegments(entry) && may("admin", place.project),
      button("Roll back", () => askToRollBack(cube, entry, reload), { small: true }),
    );
  }

  return (cube) =>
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
            ["Undo", (entry) => undo(cube, entry), "hidden-title"],
          ])
        : empty(
            "clock-history",
            "No history yet",
            "Builds, merges and deletions are listed here, and can be rolled back.",
          ),
    );
}
