import { html } from "lit-html";
import { go, inProject, withSearch } from "../../core/address.js";
import { call, get, modelsOf, path } from "../../core/api.js";
import { count, counted } from "../../core/format.js";
import { isServerAdmin, may } from "../../core/session.js";
import { ask, tell } from "../../ui/dialog.js";
import { grid } from "../../ui/grid.js";
import { button, card, heading, list, table, when } from "../../ui/parts.js";
import { Action, Remote } from "../../ui/work.js";
import { usersOf } from "./tables.js";

const NUMERIC = /^(tinyint|smallint|int|bigint|float|double|decimal)/;

/** What the console calls each source, by Kylin's number for it. */
export const SOURCES = /** @type {Record<number, string>} */ ({ 0: "Hive", 1: "Kafka", 8: "the database" });

/** @type {(table?: (Api.Table & { source_type?: number }) | null) => number} */
export const sourceOf = (table) => table?.source_type ?? 0;

/**
 * It asks first if that changes a table that the project has.
 * @type {(project: string, names: string[], source: number, loaded: () => unknown) => Promise<void>}
 */
export async function loadTables(project, names, source, loaded) {
  /** @type {string[]} */
  const changes = await get(path`/tables/${project}/${names.join(",")}/changes?source=${String(source)}`);
  async function load() {
    /** @type {{ notes: string[] }} */
    const { notes } = await call("POST", path`/tables/${names.join(",")}/${project}?source=${String(source)}`);
    const news = notes.filter((note) => !changes.includes(note));
    tell(`Loaded ${counted(names.length, "table")} from ${SOURCES[source]}.`, news);
    await loaded();
  }
  if (changes.length) {
    const body = () => html`<div class="message">${list(changes)}</div>`;
    ask({ title: "Replace the project's definitions?", body, wide: true, confirm: ["Replace", load] });
  } else {
    await load();
  }
}

/** @type {Page} */
export function tablePage(place) {
  const { project, name } = place;
  /** @type {Remote<Api.Table>} */
  const definition = new Remote(place, () => get(path`/tables/${project}/${name}`));
  /** @type {Remote<Api.Profile> | null} */
  const profile = may("admin", project) ? new Remote(place, () => get(path`/tables/${project}/${name}/profile`)) : null;
  const action = new Action();

  const source = () => sourceOf(definition.value);
  const reload = () =>
    loadTables(project, [name], source(), () => Promise.all([definition.reload(), profile?.reload()]));
  const unload = () => call("DELETE", path`/tables/${name}/${project}`).then(() => go(inProject(project, "tables")));
  async function remove() {
    const users = usersOf(await modelsOf(project), name.toUpperCase());
    ask({
      title: `Take ${name} out of ${project}?`,
      body: () =>
        users.length
          ? html`<div>It cannot be taken out while these models use it:${list(users)}</div>`
          : "This removes the table's definition from the project. Its source keeps the table and its rows.",
      ready: () => !users.length,
      destructive: true,
      confirm: ["Take out", unload],
    });
  }

  /** @param {Api.Table} found */
  function columns(found) {
    const read = profile?.value;
    /** @type {(figure: "cardinality" | "nulls") => (column: unknown, index: number) => string} */
    const figure = (which) => (_, index) => count(read?.columns[index]?.[which] ?? 0);
    /** @type {Parameters<typeof table<Api.Table["columns"][number]>>[1]} */
    const shown = [
      ["Column", (column) => html`<span class="fw-medium">${column.name}</span>`],
      ["Type", (column) => html`<code>${column.datatype}</code>`],
    ];
    if (read) {
      shown.push(["Cardinality", figure("cardinality"), "end"], ["NULLs", figure("nulls"), "end"]);
    }
    const lead = read?.complete
      ? `Counted in all ${counted(read.rows, "row")}.`
      : read && `Counted in the first ${count(read.rows)} rows. The whole table may have more values.`;
    return card("Columns", table(found.columns, shown), { lead });
  }

  /** @type {(found: Api.Table, read: Api.Profile) => Html} */
  const sample = (found, read) =>
    grid(
      "First rows",
      found.columns.map((column) => ({ label: column.name, numeric: NUMERIC.test(column.datatype) })),
      read.sample,
    );

  return () => [
    heading(name, {
      up: ["Data", inProject(project, "tables")],
      actions: when(definition.value && may("admin", project), [
        button("Take out", () => action.run(remove), { look: "danger" }),
        when(
          isServerAdmin() && SOURCES[source()] !== "Kafka",
          button(`Reload from ${SOURCES[source()]}`, () => action.run(reload), { disabled: action.busy }),
        ),
        button("New model", withSearch(inProject(project, "new-model"), { fact: name }), {
          look: "primary",
          symbol: "plus-lg",
        }),
      ]),
    }),
    action.failure(),
    definition.show((found) => [
      columns(found),
      profile &&
        card(
          "Sample rows",
          profile.show((read) => sample(found, read), `Reading from ${SOURCES[source()]}…`),
        ),
    ]),
  ];
}
