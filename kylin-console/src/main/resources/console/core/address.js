/** @type {(project: string, ...parts: string[]) => string} */
export const inProject = (project, ...parts) => `#/projects/${[project, ...parts].map(encodeURIComponent).join("/")}`;

/** @type {(address: string, search: Record<string, string>) => string} */
export const withSearch = (address, search) => `${address}?${new URLSearchParams(search)}`;

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

/**
 * Makes the address say what the page shows now, without starting the page anew.
 * @param {Record<string, string>} search
 */
export function rememberSearch(search) {
  history.replaceState(null, "", withSearch(location.hash.replace(/\?.*/, ""), search));
}
