import { html } from "lit-html";
import { go, inProject } from "../../core/address.js";
import { call } from "../../core/api.js";
import { tableName } from "../../core/format.js";
import { ask } from "../../ui/dialog.js";
import { bind, textField } from "../../ui/fields.js";
import { table } from "../../ui/parts.js";

/**
 * @typedef {{ table: string, brokers: string, topic: string, timeField: string, timePattern: string }} Wanted
 * @typedef {{ name: string, datatype: string, comment?: string }} Column
 */

/**
 * Asks for a topic, and then shows the columns that its messages have.
 * @param {string} project
 */
export function addTopic(project) {
  /** @type {Wanted} */
  const wanted = { table: "", brokers: "", topic: "", timeField: "", timePattern: "" };
  const read = async () => {
    const name = wanted.table.trim() || wanted.topic.trim().replace(/\W/g, "_");
    /** @type {{ text: string, notes: string[] }} */
    const { text, notes } = await call("POST", "/streaming/infer", { ...wanted, table: name });
    review(project, JSON.parse(text), notes);
  };
  ask({
    title: "Add a Kafka topic",
    body: (action) => {
      /** @type {(label: string, key: keyof Wanted, help: string, required?: boolean) => Html} */
      const field = (label, key, help, required) =>
        textField(label, bind(wanted, key), { help, required, error: action.errorAt(key) });
      return [
        field("Brokers", "brokers", "HOST:PORT, with commas between several. Logins come from the server.", true),
        field("Topic", "topic", "Its messages must be JSON objects.", true),
        field("Time field", "timeField", "It has each event's time. Write a nested one as meta|time.", true),
        field("Time pattern", "timePattern", "Only if the time is neither a count since 1970 nor ISO 8601."),
        field("Table name", "table", "DB.TABLE. If it is empty, the table is named after the topic."),
      ];
    },
    confirm: ["Read messages", read],
  });
}

/** @type {(project: string, definition: { database: string, name: string, columns: Column[] }, notes: string[]) => void} */
function review(project, definition, notes) {
  const save = () =>
    call("POST", "/streaming", { project, tableData: JSON.stringify(definition, null, 2) }).then(() =>
      go(inProject(project, "tables", tableName(definition))),
    );
  ask({
    title: `Columns of ${tableName(definition)}`,
    wide: true,
    body: () => [
      html`<p>${notes.join(" ")} A later value that does not fit its type makes a bad message.</p>`,
      table(definition.columns, [
        ["Column", (column) => column.name],
        ["Field", (column) => column.comment ?? ""],
        ["Type", (column) => textField(`Type of ${column.name}`, bind(column, "datatype"), { bare: true })],
      ]),
    ],
    confirm: ["Add table", save],
  });
}
