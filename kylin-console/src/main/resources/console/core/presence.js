import { redraw } from "./redraw.js";

// Every call keeps the session alive, so a tab that nobody uses must stop asking, or its session would never be idle.
const IDLE_MILLIS = 30 * 60_000;
let lastUse = Date.now();

/** Says "back" when someone uses a tab that was idle. */
export const presence = new EventTarget();

export const isIdle = () => Date.now() - lastUse >= IDLE_MILLIS;

/** Whether a page may ask the server of its own accord. */
export const isWatched = () => !document.hidden && !isIdle();

function noteUse() {
  const wasIdle = isIdle();
  lastUse = Date.now();
  if (wasIdle) {
    presence.dispatchEvent(new Event("back"));
    redraw();
  }
}

for (const event of ["pointermove", "click", "keydown", "wheel", "focus", "hashchange"]) {
  addEventListener(event, noteUse, { capture: true, passive: true });
}
document.addEventListener("visibilitychange", () => document.hidden || noteUse());
