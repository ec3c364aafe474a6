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

/**
 * The server finds a cube or a job by its name alone, so an address may have another project than the right one.
 * @type {(place: Place, project: string) => boolean}
 */
export function moveToProject(place, project) {
  const elsewhere = project.toLowerCase() !== place.project.toLowerCase();
  if (elsewhere) {
    location.replace(location.hash.replace(/^#\/projects\/[^/]+/, inProject(project)));
  }
  return elsewhere;
}
