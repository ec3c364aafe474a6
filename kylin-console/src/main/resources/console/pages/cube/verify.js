import { html } from "lit-html";
import { call, get, path } from "../../core/api.js";
import { ago, count, counted, duration } from "../../core/format.js";
import { badge, button, card, empty, list, notice, table, waiting, when } from "../../ui/parts.js";
import { worded } from "../../ui/wording.js";
import { Action, LIVE, Remote } from "../../ui/work.js";
import { askToRefresh } from "./builds.js";
import { readySegments } from "./facts.js";

const PLACES = {
  segment: "Matches",
  hole: "Accepted hole",
  undated: "Undated",
  outside: "Outside the cube",
  dropped: "Not checked: gone from the topic",
};

/** @param {Api.Verdict} verdict */
function result({ place, difference_count, differences }) {
  if (!difference_count) {
    return badge(PLACES[place], place === "segment" ? "success" : "secondary");
  }
  const [first, ...others] = differences;
  const unlisted = difference_count - differences.length;
  return [
    badge(place === "segment" ? "Differs" : "Missing", "danger"),
    html`<div>${worded(first)}</div>`,
    when(
      others.length,
      html`<details class="quiet"><summary>${counted(difference_count - 1, "more difference")}</summary>${list(others)}${when(unlisted, `${count(unlisted)} are not listed.`)}</details>`,
    ),
  ];
}

/** @type {(cube: Api.Cube, latest: Api.LatestVerify) => Content} */
function report(cube, { user, time, running, outdated, error, verdicts }) {
  if (running) {
    return waiting(`Comparing for ${duration(Math.max(1000, Date.now() - time))}. You may leave this page meanwhile.`);
  }
  if (error) {
    return notice("danger", `The check that ${user} began ${ago(time)} failed. ${error}`);
  }
  /** @param {Api.Verdict} verdict */
  const mend = (verdict) => {
    const segment = readySegments(cube).find(({ name }) => name === verdict.segment);
    return (
      segment &&
      when(
        verdict.difference_count,
        button("Refresh", () => askToRefresh(cube, [segment]), { small: true }),
      )
    );
  };
  const differs = verdicts.some(({ difference_count }) => difference_count);
  const subject = outdated || verdicts.some(({ place }) => place === "dropped") ? "What was checked" : cube.name;
  return [
    notice(
      differs ? "warning" : "info",
      `${subject} ${differs ? "differed from" : "matched"} its source when ${user} checked it ${ago(time)}.`,
    ),
    when(outdated, notice("warning", "The cube's segments have changed since. The new ones have not been checked.")),
    table(verdicts, [
      ["Range", ({ range }) => range, "range"],
      ["Result", result],
      ["Source rows", ({ source_rows }) => count(source_rows), "end"],
      ["Cells", ({ place, cells }) => when(place === "segment", count(cells)), "end"],
      ["Mend", mend, "hidden-title"],
    ]),
  ];
}

/** @type {import("./cube.js").Tab} */
export function verifyTab(place) {
  const route = path`/cubes/${place.name}/verify`;
  const action = new Action();
  /** @type {Remote<Api.LatestVerify | null>} */
  const latest = new Remote(
    place,
    () => get(route),
    (found) => (found?.running || action.busy ? 1000 : LIVE()),
  );

  async function verify() {
    const before = latest.value?.time;
    const [outcome] = await Promise.allSettled([call("POST", route, {}), latest.reload()]);
    await latest.reload();
    // Once a check has begun, the server tells how it ends, even if this call was cut off.
    if (outcome.status === "rejected" && latest.value?.time === before && !latest.error) {
      throw outcome.reason;
    }
  }

  /** @type {(cube: Api.Cube, found: Api.LatestVerify | null) => Content} */
  function state(cube, found) {
    if (action.busy && !found?.running) {
      return waiting("Comparing…");
    }
    return found ? report(cube, found) : "These segments have not been checked since the server started.";
  }

  return (cube) =>
    readySegments(cube).length
      ? card("Compare with the source", [action.failure(), latest.show((found) => state(cube, found))], {
          lead: "Every cell is compared with the source's rows, and the totals with plain SQL. That takes about as long as building every segment.",
          actions: button("Verify cube", () => action.run(verify), {
            look: "primary",
            disabled: action.busy || latest.value?.running,
          }),
        })
      : empty("patch-check", "Nothing to verify yet", "Build the cube first.");
}
