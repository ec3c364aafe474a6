import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { call, get } from "../../core/api.js";
import { counted } from "../../core/format.js";
import { ask, tell } from "../../ui/dialog.js";
import { bind, selectField, textField } from "../../ui/fields.js";
import { card, heading, list, onSubmit, submit, when } from "../../ui/parts.js";
import { Action } from "../../ui/work.js";

/** @type {[string, string]} */
const DETECT = ["", "Detect"];

const MAX_BYTES = 2 ** 30;

/**
 * A browser reads a file only as it was when it was chosen.
 * @param {File} file
 */
const isAsChosen = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

/** @type {(target: Api.UploadTarget, rows: string) => Content} */
const losses = ({ table, cubes }, rows) => [
  html`<div>This deletes ${rows} of ${table} in Hive, for all projects and for good.</div>`,
  cubes.length
    ? html`<div>These cubes are built from it. They answer from the old rows until they are refreshed:
        ${list(cubes.map(({ name, project, view }) => `${name}, in the project ${project}${view ? `, through the view ${view}` : ""}`))}</div>`
    : "No cube is built from it.",
];

/** @type {Page} */
export function uploadPage({ project, left }) {
  /** @type {HTMLInputElement | undefined} */
  let chooser;
  let resumes = false;
  const form = {
    table: "",
    mode: "create",
    force: "",
    type: "",
    encoding: "",
    quote: "",
    escape: "",
    null: "",
    delimiter: "",
    dateOrder: "",
    earliestYear: "",
    decimalMark: "",
    header: "",
    skipLines: "",
  };
  const range = { start: "", end: "", dateColumn: "" };
  const action = new Action();

  /** @type {(search: URLSearchParams, file: File) => Promise<void>} */
  async function send(search, file) {
    /** @type {Api.Imported} */
    const done = await call("POST", `/tables/upload?${search}`, file);
    tell(`Imported ${counted(done.rows, "row")} into ${done.table}.`, done.notes);
    if (!left.aborted) {
      go(inProject(project, "tables", done.table));
    }
  }

  async function upload() {
    const file = chooser?.files?.[0];
    if (!chooser || !file) {
      return;
    }
    if (!(await isAsChosen(file))) {
      chooser.click();
      resumes = true;
      throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
    }
    if (file.size > MAX_BYTES) {
      throw new Error(`${file.name} is larger than 1 GB, the limit for an upload. Gzip it, or split it.`);
    }
    const ofRange = form.mode === "replace_range";
    const search = new URLSearchParams({ ...form, ...(ofRange ? range : {}), project, name: file.name, form: "true" });
    // A refusal in the middle of a large upload would look like a lost connection.
    /** @type {Api.UploadTarget} */
    const target = await get(`/tables/upload?${search}`);
    if (!target.exists || !form.mode.startsWith("replace")) {
      await send(search, file);
      return;
    }
    ask({
      title: `Replace rows of ${target.table}?`,
      body: () => losses(target, ofRange ? `the rows from ${range.start} up to ${range.end}` : "every row"),
      destructive: true,
      // A refusal belongs beside the options that answer it.
      confirm: ["Replace rows", async () => void action.run(() => send(search, file))],
    });
  }

  /** @param {Event & { target: HTMLInputElement }} event */
  function choose({ type, target }) {
    chooser = target;
    if (type === "click") {
      // Otherwise choosing the same file again would not read it again.
      target.value = "";
    } else if (resumes && type === "change") {
      target.form?.requestSubmit();
    }
    resumes = false;
  }

  const dates = () => html`
    <div class="fields">
      ${textField("Start", bind(range, "start"), { placeholder: "2024-01-31", help: "The first date to replace." })}
      ${textField("End", bind(range, "end"), { placeholder: "2024-02-01", help: "The first date after those." })}
      ${textField("Date column", bind(range, "dateColumn"), { help: "By default, the only date or timestamp column." })}
    </div>`;

  const destination = () => html`
    <div class="field">
      <label><span class="form-label">CSV or Parquet file</span>
        <input class="form-control" type="file" accept=".csv,.tsv,.txt,.gz,.parquet" required
          @click=${choose} @change=${choose} @cancel=${choose}>
      </label>
      <div class="form-text">Up to 1 GB. CSV may be gzipped; its first row names the columns, and their types are inferred.</div>
    </div>
    <div class="fields">
      ${textField("Table", bind(form, "table"), { placeholder: "DATABASE.TABLE", help: "By default, the file's name." })}
      ${selectField("If it has rows already", bind(form, "mode"), [
        ["create", "Refuse the file"],
        ["append", "Append to them"],
        ["replace", "Replace them"],
        ["replace_range", "Replace a range of dates"],
      ])}
      ${selectField("Repeated file", bind(form, "force"), [
        ["", "Refuse it"],
        ["true", "Import it again"],
      ])}
      ${textField("Column types", bind(form, "type"), { placeholder: "ZIP=string, DAY=date", help: "In place of the inferred ones." })}
    </div>
    ${when(form.mode === "replace_range", dates())}`;

  const format = () => html`
    <div class="fields">
      ${textField("Encoding", bind(form, "encoding"), { placeholder: "UTF-8" })}
      ${selectField("Delimiter", bind(form, "delimiter"), [DETECT, [",", "Comma"], [";", "Semicolon"], ["tab", "Tab"], ["|", "Bar"]])}
      ${selectField("Quotes", bind(form, "quote"), [
        ["", "Double, unless in doubt"],
        ['"', "Double"],
        ["'", "Single"],
        ["none", "None"],
      ])}
      ${textField("Escape", bind(form, "escape"), { help: "What comes before a quote inside quotes." })}
      ${textField("NULL text", bind(form, "null"), { placeholder: "\\N", help: "Such as NA, or the word empty." })}
      ${selectField("Date order", bind(form, "dateOrder"), [DETECT, ["dmy", "Day first (dmy)"], ["mdy", "Month first (mdy)"]])}
      ${textField("Earliest year", bind(form, "earliestYear"), { help: "For years of two digits. With 1950, 49 is 2049." })}
      ${selectField("Decimal mark", bind(form, "decimalMark"), [DETECT, [".", "Point"], [",", "Comma"]])}
      ${selectField("Header", bind(form, "header"), [DETECT, ["true", "First row"], ["false", "None"]])}
      ${textField("Lines to skip", bind(form, "skipLines"), { placeholder: "Any title" })}
    </div>`;

  return () => html`
    ${heading("Upload a file", { up: ["Data", inProject(project, "tables")], lead: "The file becomes a Hive table, whole or not at all." })}
    <form class="stack" @submit=${onSubmit(() => action.run(upload))}>
      ${card("File", destination())}
      ${card("CSV format", format(), { lead: "Needed only if the file could be read in two ways. The import then says which." })}
      ${action.failure()}
      <div class="actions">${submit("Upload", action.busy)}</div>
    </form>`;
}
