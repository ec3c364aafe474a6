import { redraw } from "./redraw.js";

const KEY = "kylin.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => (localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light")) === "dark";

export function switchTheme() {
  localStorage.setItem(KEY, isDark() ? "light" : "dark");
  apply();
}

/**
 * The present value of a colour of theme.css, for the libraries that cannot read it themselves.
 * @param {string} name
 */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function apply() {
  document.documentElement.dataset.bsTheme = isDark() ? "dark" : "light";
  redraw();
}

system.addEventListener("change", apply);
apply();
