import { html } from "lit-html";
import { inProject } from "../core/address.js";

/**
 * The console's words for the commands that the server's messages quote, and the page that does the same.
 * @type {[command: RegExp, words: string, page?: string][]}
 */
const COMMANDS = [
  [/^build (\w+) --start (.+) --end (.+)$/, "Build on $1, from $2 up to $3", "cubes/$1"],
  [/^refresh (\w+) --start (.+) --end (.+)$/, "Refresh on $1, from $2 up to $3", "cubes/$1"],
  [/^build (\w+)$/, "Build on $1", "cubes/$1"],
  [/^build --every$/, "Build"],
  [/^merge --force$/, "Merge, across the hole"],
  [/^refresh (\w+) --stale$/, "Refresh stale on $1", "cubes/$1"],
  [/^refresh --stale$/, "Refresh stale"],
  [/^refresh-lookup (\w+)$/, "Refresh lookups on $1", "cubes/$1"],
  [/^optimize (\w+)$/, "Optimize on $1", "cubes/$1"],
  [/^segments (\w+)$/, "The page of $1", "cubes/$1"],
  [/^bad-messages (\w+)$/, "The tab Bad messages", "cubes/$1/bad-messages"],
  [/^stream status (\w+)$/, "The page of $1", "cubes/$1"],
  [/^stream stop (\w+) --force$/, "Stop stream and then Stop at once, on $1", "cubes/$1"],
  [/^stats$/, "The tab Cuboids"],
  [/^resume ([\w-]+)$/, "Resume on its page", "jobs/$1"],
  [/^jobs ([\w-]+)$/, "Its page", "jobs/$1"],
  [/^jobs$/, "Jobs", "jobs"],
  [/^tables \w+ --load .*$/, "Browse, under Data", "tables"],
  [/^tables$/, "Data", "tables"],
  [/^import$/, "Upload", "upload"],
  [/^rule (list|remove)$/, "Rules", "rules"],
  [/^user (list|add.*)$/, "Users"],
  [/^group (list|add)$/, "Groups"],
  [/^advise --only .*$/, "its own button"],
  [/^advise FILE$/, "Advice"],
  [/^--force$/, "the box “Even if rows are lost” ticked"],
  [/^filter_implicit$/, "“Also answer queries that do not state the filter” ticked"],
];

const QUOTED_OR_JOB = /(`[^`]+`|(?<=\b[Jj]ob )[\da-f]{8}-[\da-f-]{27})/;

/** @type {(words: string, page: string | undefined) => Content} */
function toPage(words, page) {
  const project = /^#\/projects\/([^/?]+)/.exec(location.hash)?.[1];
  return page && project ? html`<a href=${inProject(project, ...page.split("/"))}>${words}</a>` : words;
}

/** @param {string} part */
function translated(part) {
  if (!part.startsWith("`")) {
    return toPage(part.slice(0, 8), `jobs/${part}`);
  }
  const command = part.slice(1, -1);
  const [pattern, words, page] = COMMANDS.find(([each]) => each.test(command)) ?? [];
  return pattern && words
    ? toPage(command.replace(pattern, words), page && command.replace(pattern, page))
    : html`<code>${command}</code>`;
}

/**
 * A message of the server's, with links and the console's words in place of commands and jobs' ids.
 * @type {(text: Content) => Content}
 */
export const worded = (text) =>
  typeof text === "string"
    ? text.split(QUOTED_OR_JOB).map((part, place) => (place % 2 ? translated(part) : part))
    : text;
