let draw = () => {};
let due = false;

/** Draws the whole screen again before the next frame. Only what differs is touched. */
export function redraw() {
  if (!due) {
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  }
}

/**
 * Whatever the user does is followed by a redraw, so a handler has only to change its state.
 * @param {() => void} screen
 */
export function keepDrawn(screen) {
  draw = screen;
  for (const event of ["click", "input", "change", "submit", "close"]) {
    document.addEventListener(event, redraw, true);
  }
  // A choice's handler holds what was drawn, so the next choice must find this one there, however soon it comes.
  document.addEventListener("change", () => queueMicrotask(draw));
  redraw();
}
