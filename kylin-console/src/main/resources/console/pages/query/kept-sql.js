import { rememberSearch } from "../../core/address.js";
import { session } from "../../core/session.js";

/** @import { Binding } from "../../ui/fields.js" */

/**
 * What the user writes on a page. It lasts as long as the tab, so that a reload or a look at another page loses nothing.
 * A link fills it, but only the user runs it.
 * @type {(place: Place, page: string) => Binding<string>}
 */
export function keptSql({ project, search }, page) {
  const key = `kylin.${page} ${project} ${session.user?.username}`;
  const sql = {
    value: search.get("sql") ?? sessionStorage.getItem(key) ?? "",
    /** @param {string} text */
    set(text) {
      sql.value = text;
      // The address has an earlier text, which would win when the user comes back.
      if (location.hash.includes("sql=")) {
        rememberSearch({});
      }
      sessionStorage.setItem(key, text);
    },
  };
  sessionStorage.setItem(key, sql.value);
  return sql;
}
