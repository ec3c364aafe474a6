import { html } from "lit-html";
import { call, get, path, tablesOf } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { bind, fieldError, picker, selectField, textField } from "../ui/fields.js";
import { button, empty, heading, iconButton, tableCard, when } from "../ui/parts.js";
import { LIVE, Remote } from "../ui/work.js";

/** @type {[string, string][]} */
const KINDS = [
  ["rows", "Limit its rows"],
  ["hide", "Hide some columns"],
  ["deny", "Deny the table"],
];

/** @param {Api.Table} table */
const nameOf = (table) => `${table.database}.${table.name}`;

/** @param {Api.Rule} rule */
function effect({ kind, table, columns, condition, reach, fault }) {
  const others = reach.filter((each) => each !== table);
  const what = { deny: "Denied", hide: `Without ${columns.join(", ")}`, rows: `Only where ${condition}` }[kind];
  return html`
    <div>${what}</div>
    ${when(others.length, html`<div class="quiet">Also limits ${others.join(", ")}</div>`)}
    ${fieldError(fault ? `${fault} Until the rule is replaced, its users' queries are refused.` : undefined)}`;
}

/** @type {Page} */
export function rulesPage(place) {
  const { project } = place;
  /** @type {Remote<[Api.Rule[], Api.Table[], Api.UserGroup[], Api.User[]]>} */
  const all = new Remote(
    place,
    () => Promise.all([get(path`/rules?project=${project}`), tablesOf(project), get("/groups"), get("/users")]),
    LIVE,
  );

  function add() {
    const [, tables = [], groups = [], users = []] = all.value ?? [];
    const holders = [
      ...groups.map(({ name }) => `group ${name}`),
      ...users.filter((user) => !user.serverAdmin).map(({ username }) => `user ${username}`),
    ];
    const form = { holder: "", table: "", kind: "rows", columns: /** @type {string[]} */ ([]), condition: "" };
    /** @returns {[string, string][]} */
    const columns = () =>
      (tables.find((table) => nameOf(table) === form.table)?.columns ?? []).map(({ name }) => [name, name]);
    const save = () => {
      const [, type = "", name] = /^(\w+) (.*)$/.exec(form.holder) ?? [];
      const detail = { hide: { columns: form.columns }, rows: { condition: form.condition } }[form.kind];
      const rule = { project, [type]: name, kind: form.kind, table: form.table, ...detail };
      return call("POST", "/rules", rule).then(all.reload);
    };
    const help = "On the table's own columns, such as REGION = 'EU'. A cube answers only if it has them.";
    ask({
      title: "New rule",
      body: () => [
        selectField("For", bind(form, "holder"), holders, { required: true }),
        selectField("Table", bind(form, "table"), tables.map(nameOf), { required: true }),
        selectField("Rule", bind(form, "kind"), KINDS),
        when(form.kind === "hide", picker("Columns", bind(form, "columns"), columns())),
        when(form.kind === "rows", textField("Condition", bind(form, "condition"), { required: true, help })),
      ],
      confirm: ["Add rule", save],
    });
  }

  /** @param {Api.Rule} rule */
  const remove = ({ id }) =>
    ask({
      title: `Remove rule ${id}?`,
      body: () => "Its users see what it hid from their next query.",
      destructive: true,
      confirm: ["Remove rule", () => call("DELETE", path`/rules/${id}`).then(all.reload)],
    });

  return () => [
    heading("Rules", {
      lead: "A rule leaves its users only queries and the list of tables, whatever their role.",
      actions: button("New rule", add, { look: "primary", symbol: "plus-lg", disabled: !all.value }),
    }),
    all.show(([rules]) =>
      rules.length
        ? tableCard(rules, [
            ["For", (rule) => (rule.group === null ? `user ${rule.user}` : `group ${rule.group}`)],
            ["Table", (rule) => rule.table],
            ["Rule", effect],
            ["Actions", (rule) => iconButton(`Remove rule ${rule.id}`, "trash", () => remove(rule)), "hidden-title"],
          ])
        : empty("shield-lock", "No rules", "Everyone with a role reads all that the models publish."),
    ),
  ];
}
