import { call, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { ask } from "../../ui/dialog.js";
import { badge, list, table } from "../../ui/parts.js";

const PLACES = { segment: "Matches", hole: "Accepted hole", undated: "", outside: "Outside the cube" };

/** @param {Api.Verdict} verdict */
function result({ place, difference_count, differences }) {
  if (difference_count) {
    return [badge(place === "segment" ? "Differs" : "Missing", "danger"), list(differences)];
  }
  return badge(PLACES[place], place === "segment" ? "success" : "secondary");
}

/** @type {(name: string, verdicts: Api.Verdict[]) => void} */
function show(name, verdicts) {
  const differs = verdicts.some(({ difference_count }) => difference_count);
  ask({
    title: `${name} ${differs ? "differs from" : "matches"} its source`,
    wide: true,
    body: () =>
      table(verdicts, [
        ["Range", ({ range }) => range],
        ["Source rows", ({ source_rows }) => count(source_rows), "end"],
        ["Result", result],
      ]),
  });
}

/** @param {Api.Cube} cube */
export function askToVerify({ name }) {
  ask({
    title: `Verify ${name}?`,
    body: () =>
      "This compares every cell with the source, and the totals with plain SQL. It takes about as long as building every segment.",
    confirm: ["Verify cube", async () => show(name, await call("POST", path`/cubes/${name}/verify`, {}))],
  });
}
