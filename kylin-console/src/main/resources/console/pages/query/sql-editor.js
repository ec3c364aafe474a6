import { html } from "lit-html";
import { redraw } from "../../core/redraw.js";
import { loadScript } from "../../core/script.js";
import { isDark } from "../../core/theme.js";

/** @import { Ace } from "ace-builds" */
/** @import { Binding } from "../../ui/fields.js" */
/** @import { Names } from "./names.js" */

const FOLDER = "ace-builds/src-min-noconflict";

/** Ace, with completion of keywords, tables and columns. Ctrl+Enter sends the event "run". */
export class SqlEditor extends HTMLElement {
  /** @type {Names | undefined} */
  names;
  /** @type {Binding<string> | undefined} */
  sql;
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
    const completers = [this.#completer()];
    const editor = window.ace.edit(this.appendChild(document.createElement("div")), {
      value: this.sql?.value,
      mode: "ace/mode/sql",
      minLines: 7,
      maxLines: 24,
      fontSize: 13,
      tabSize: 2,
      wrap: true,
      showPrintMargin: false,
      highlightActiveLine: false,
      // It would add closing quotes and brackets that nobody typed.
      behavioursEnabled: false,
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
    offerWithoutChoosing(editor);
    editor.on("change", () => {
      this.sql?.set(editor.getValue());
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

  /** @returns {Ace.Completer} */
  #completer() {
    return {
      triggerCharacters: ["."],
      getCompletions: (_editor, session, { row, column }, prefix, done) => {
        const isText = /string|comment/.test(session.getTokenAt(row, column)?.type ?? "");
        const before = session.getLine(row).slice(0, column - prefix.length);
        done(null, isText || !this.names ? [] : this.names.completions(session.getValue(), before));
      },
    };
  }
}

/**
 * A list that opens by itself has nothing chosen, so Enter stays a new line until an arrow or Tab picks a row.
 * @param {Ace.Editor} editor
 */
function offerWithoutChoosing(editor) {
  const list = window.ace.require("ace/autocomplete").Autocomplete.for(editor);
  editor.commands.on("exec", ({ command, args }) => {
    if (command.name === "insertstring") {
      if (/[^\p{L}\p{N}_]/u.test(String(args))) {
        list.detach();
      }
      list.autoSelect &&= list.activated;
    }
  });
  list.autoSelect = false;
  list.keyboardHandler.bindKey("Shift-Return", null);
}

customElements.define("kylin-sql-editor", SqlEditor);

/** @type {(sql: Binding<string>, names: Names, run: () => unknown) => Html} */
export const sqlEditor = (sql, names, run) =>
  html`<kylin-sql-editor .sql=${sql} .names=${names} .dark=${isDark()} @run=${run}></kylin-sql-editor>`;
