import { html } from "lit-html";
import { redraw } from "../../core/redraw.js";
import { loadScript } from "../../core/script.js";
import { isDark } from "../../core/theme.js";

/** @import { Ace } from "ace-builds" */

const FOLDER = "ace-builds/src-min-noconflict";

/** Ace, with completion of keywords, tables and columns. Ctrl+Enter sends the event "run". */
export class SqlEditor extends HTMLElement {
  /** @type {Api.QueryTable[]} */
  tables = [];
  /** @type {{ sql: string }} */
  query = { sql: "" };
  /** @type {Ace.Editor | undefined} */
  #editor;

  /** @param {boolean} on */
  set dark(on) {
    this.#editor?.setTheme(on ? "ace/theme/github_dark" : "ace/theme/github_light_default");
  }

  /** @param {string} text */
  insert(text) {
    this.#editor?.insert(text);
    this.#editor?.focus();
  }

  async connectedCallback() {
    await loadScript(`${FOLDER}/ace.js`);
    await loadScript(`${FOLDER}/ext-language_tools.js`);
    if (!this.isConnected) {
      return;
    }
    const { ace } = window;
    /** @type {Ace.Completer} */
    const names = { getCompletions: (_editor, _session, _at, _prefix, done) => done(null, this.#names()) };
    const completers = [names, ace.require("ace/ext/language_tools").keyWordCompleter];
    const editor = ace.edit(this.appendChild(document.createElement("div")), {
      value: this.query.sql,
      mode: "ace/mode/sql",
      minLines: 7,
      maxLines: 24,
      fontSize: 13,
      tabSize: 2,
      wrap: true,
      showPrintMargin: false,
      highlightActiveLine: false,
      // Escape then leaves the editor, so that Tab does not trap the keyboard.
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "SQL",
      enableBasicAutocompletion: completers,
      enableLiveAutocompletion: completers,
      liveAutocompletionThreshold: 2,
    });
    editor.renderer.setScrollMargin(8, 8, 0, 0);
    editor.commands.addCommand({
      name: "run",
      bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" },
      exec: () => this.dispatchEvent(new Event("run")),
    });
    editor.on("change", () => {
      this.query.sql = editor.getValue();
      redraw();
    });
    this.#editor = editor;
    this.dark = isDark();
    editor.navigateFileEnd();
    editor.focus();
  }

  disconnectedCallback() {
    this.#editor?.destroy();
  }

  /** @returns {Ace.Completion[]} */
  #names() {
    return this.tables.flatMap(({ table_NAME, columns }) => [
      { value: table_NAME, meta: "table", score: 200 },
      ...columns.map(({ column_NAME }) => ({ value: column_NAME, meta: table_NAME, score: 100 })),
    ]);
  }
}

customElements.define("kylin-sql-editor", SqlEditor);

/** @type {(query: { sql: string }, tables: Api.QueryTable[], run: () => unknown) => Html} */
export const sqlEditor = (query, tables, run) =>
  html`<kylin-sql-editor .query=${query} .tables=${tables} .dark=${isDark()} @run=${run}></kylin-sql-editor>`;
