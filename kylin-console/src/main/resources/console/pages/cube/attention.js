import { counted } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button, notice, when } from "../../ui/parts.js";
import { askToOptimize, askToRefreshStale } from "./builds.js";
import { readySegments } from "./facts.js";

/**
 * What a cube's segments need, with the button that does it.
 * @type {(cube: Api.Cube, needs: Api.Needs) => Content}
 */
export function attention(cube, needs) {
  const live = new Set([...readySegments(cube), cube.undated_segment].map((segment) => segment?.uuid));
  const checked = needs.segments.filter(({ uuid }) => live.has(uuid));
  /** @type {(test: (segment: Api.Checked) => unknown, state: string, mend?: [string, typeof askToOptimize]) => Content} */
  const say = (test, state, mend) => {
    const { length } = checked.filter(test);
    const offer =
      mend &&
      when(
        may("operate", cube.project),
        button(mend[0], () => mend[1](cube), { small: true }),
      );
    return when(
      length,
      notice("warning", `${counted(length, "segment")} ${length === 1 ? "is" : "are"} ${state}`, offer),
    );
  };
  return [
    say(({ stale, expired }) => stale?.length && !expired, "older than the source's rows.", [
      "Refresh stale",
      askToRefreshStale,
    ]),
    say(
      ({ expired }) => expired,
      "made of rows that the source has since dropped. The cube may have their last copy, so Refresh stale passes such segments by. To give those rows up, choose the segment, then Refresh, and tick “Even if rows are lost”.",
    ),
    say(({ definition }) => definition !== "up_to_date", "built by an earlier definition.", [
      "Optimize",
      askToOptimize,
    ]),
  ];
}
