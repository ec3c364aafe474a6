import { html } from "lit-html";
import { inProject } from "../../core/address.js";
import { call, get, path } from "../../core/api.js";
import { bytes, count, counted, duration, sentence } from "../../core/format.js";
import { ask } from "../../ui/dialog.js";
import { button, card, figures, link, notice, table, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";

/** @type {Record<Api.Stream["state"], string>} */
const MEANINGS = {
  off: "New messages reach answers only by a build. Start the stream to have them within a second.",
  starting: "It is live once the cube has a segment, and has caught up with its topic.",
  recovering: "Queries wait until it has read its latest messages again.",
  live: "Answers have each message as it arrives.",
  slowed: "Its memory is full, so it reads on when the next segment is built.",
  halted: "It goes on by itself once the problem is mended.",
  paused: "It goes on when the cube is enabled.",
  stopping: "It is off once a last build has taken in its latest messages.",
};

/**
 * The card of a cube's live stream. It asks the server nothing until it is first drawn.
 * @type {(place: Place) => () => Content}
 */
export function streamCard(place) {
  const address = path`/cubes/${place.name}/stream`;
  const action = new Action();
  /** @type {Remote<Api.Stream> | undefined} */
  let remote;

  /** @type {(method: "PUT" | "DELETE", query?: string) => Promise<void>} */
  const change = (method, query = "") => call(method, address + query).then(remote?.reload);

  const askToForce = () =>
    ask({
      title: "Stop the stream at once?",
      body: () => html`<p>Answers lose the messages that are only in memory, until the next build reads them.</p>`,
      confirm: ["Stop at once", () => change("DELETE", "?force=true")],
      destructive: true,
    });

  /** @param {Api.Stream} stream */
  function actions({ state }) {
    const disabled = action.busy;
    const start = button("Start stream", () => action.run(() => change("PUT")), { disabled });
    const stop = button("Stop stream", () => action.run(() => change("DELETE")), { disabled });
    const force = button("Stop at once", askToForce, { look: "danger" });
    return state === "off" ? start : state === "stopping" ? [start, force] : stop;
  }

  /** @param {Api.Stream} stream */
  const details = (stream) => [
    figures([
      ["State", sentence(stream.state)],
      ["Lag", duration(stream.lag_millis), counted(stream.lag_offsets, "offset")],
      ["Messages in memory", count(stream.tail_messages), bytes(stream.tail_bytes)],
      ["Bad messages", count(stream.bad_messages)],
      ["Next segment", stream.job ? link("Its job", inProject(place.project, "jobs", stream.job)) : "–"],
    ]),
    when(stream.last_bad.length, () =>
      table(stream.last_bad, [
        ["Partition", ({ partition }) => partition, "end"],
        ["Offset", ({ offset }) => count(offset), "end"],
        ["Reason", ({ reason }) => reason, "name"],
        ["Latest bad message", ({ excerpt }) => html`<span class="statement">${excerpt}</span>`, "name"],
      ]),
    ),
  ];

  return () => {
    remote ??= new Remote(
      place,
      () => get(address),
      (/** @type {Api.Stream} */ stream) => (stream.state === "off" ? 5000 : 1000),
    );
    return remote.show((stream) => [
      action.failure(),
      notice("warning", stream.problem),
      card(
        "Live stream",
        when(stream.state !== "off", () => details(stream)),
        { lead: MEANINGS[stream.state], actions: actions(stream) },
      ),
    ]);
  };
}
