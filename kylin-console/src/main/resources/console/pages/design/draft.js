import { definitionText } from "../../core/api.js";
import { lastPart, partitionTime } from "../../core/format.js";

/** @import { Schema } from "../model/schema.js" */

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} kind a function's name, as in docs/definitions.md
 * @property {string[]} parameters columns' ids, constants or expressions
 * @property {boolean} [typed] whether the user has chosen to type the first
 * @property {string} returnType empty for the function's default
 * @property {boolean} [typedReturnType] whether the user has typed it in this visit
 * @property {object} [configuration]
 *
 * @typedef {{ id: string, derived: boolean, oneToOne: boolean }} Dimension
 * @typedef {"Unused" | "Normal" | "Derived"} Use
 */

/** @type {(parameter: Api.Parameter | null | undefined) => Api.Parameter[]} */
const chain = (parameter) => (parameter ? [parameter, ...chain(parameter.next_parameter)] : []);

/** @type {(values: string[]) => Api.Parameter | undefined} */
const linked = ([value, ...rest]) =>
  value ? { type: /^\d+$/.test(value) ? "constant" : "column", value, next_parameter: linked(rest) } : undefined;

/** @type {(name: string, model: string) => Api.CubeDesc} */
export const blankCube = (name, model) => ({
  name,
  model_name: model,
  description: "",
  dimensions: [],
  measures: [{ name: "_COUNT_", function: { expression: "COUNT", parameter: linked(["1"]) } }],
  rowkey: { rowkey_columns: [] },
  aggregation_groups: [{ includes: [], select_rule: { mandatory_dims: [], hierarchy_dims: [], joint_dims: [] } }],
  partition_date_start: 0,
  auto_merge_time_ranges: [],
  volatile_range: 0,
  retention_range: 0,
  override_kylin_properties: {},
});

/** A cube while it is edited. Fields of its definition that the editor does not know stay as they were. */
export class Draft {
  /**
   * @param {Api.CubeDesc} written in its full shape
   * @param {Schema} schema
   */
  constructor(written, schema) {
    this.written = structuredClone(written);
    this.schema = schema;
    /** @type {Dimension[]} */
    this.dimensions = written.dimensions.flatMap(({ table, column, derived }) =>
      (derived?.length ? derived : [column ?? ""]).map((name) => ({
        id: schema.idOf(`${table}.${name.replace(":1-1", "")}`),
        derived: Boolean(derived?.length),
        oneToOne: name.endsWith(":1-1"),
      })),
    );
    const needed = this.#neededKeys();
    this.rowKey = written.rowkey.rowkey_columns.map((key) => ({ ...key, column: schema.idOf(key.column, needed) }));
    /** @param {string[]} names */
    const ids = (names = []) => names.map((name) => schema.idOf(name, needed));
    this.written.cuboids &&= this.written.cuboids.map(ids);
    /** @type {Api.Group[]} */
    this.groups = (written.aggregation_groups ?? []).map(({ includes, select_rule: rule }) => ({
      includes: ids(includes),
      select_rule: {
        ...rule,
        mandatory_dims: ids(rule.mandatory_dims),
        hierarchy_dims: rule.hierarchy_dims.map(ids),
        joint_dims: rule.joint_dims.map(ids),
      },
    }));
    /** @type {Measure[]} */
    this.measures = written.measures.map(
      ({ name, function: { expression, parameter, returntype = "", configuration } }) => ({
        name,
        kind: returntype.startsWith("hllc") ? "APPROX_COUNT_DISTINCT" : expression.toUpperCase(),
        parameters: chain(parameter).map(({ type, value }) => (type === "column" ? schema.idOf(value) : value)),
        returnType: returntype,
        configuration,
      }),
    );
    const start = written.partition_date_start;
    this.start = typeof start === "string" ? start : start ? partitionTime(start) : "";
    this.overrides = Object.entries(written.override_kylin_properties).map(([key, value]) => ({
      key,
      value: String(value),
    }));
  }

  /** The row key's columns, in order. */
  get keys() {
    return this.rowKey.map((key) => key.column);
  }

  /** @type {(id: string) => Use} */
  useOf(id) {
    const dimension = this.dimensions.find((each) => each.id === id);
    return dimension ? (dimension.derived ? "Derived" : "Normal") : "Unused";
  }

  /**
   * Also keeps the row key and the groups in step.
   * @type {(id: string, use: string) => void}
   */
  setUse(id, use) {
    const before = this.#neededKeys();
    this.dimensions = this.dimensions.filter((each) => each.id !== id);
    if (use !== "Unused") {
      this.dimensions.push({ id, derived: use === "Derived", oneToOne: false });
    }
    const after = this.#neededKeys();
    const added = after.filter((key) => !this.keys.includes(key));
    const stays = (/** @type {string} */ key) => after.includes(key) || !before.includes(key);
    for (const group of this.groups) {
      const hasAll = this.keys.every((key) => group.includes.includes(key));
      setIncludes(group, [...group.includes.filter(stays), ...(hasAll ? added : [])]);
    }
    this.written.cuboids &&= this.written.cuboids.map((ids) => ids.filter(stays)).filter((ids) => ids.length);
    this.rowKey = [
      ...this.rowKey.filter((key) => stays(key.column)),
      ...added.map((column) => ({ column, encoding: "dict", isShardBy: false })),
    ];
  }

  /** @returns {Api.CubeDesc} */
  toDescriptor() {
    return {
      ...this.written,
      dimensions: this.dimensions.map(({ id, derived, oneToOne }) => ({
        name: lastPart(id),
        table: id.slice(0, id.lastIndexOf(".")),
        ...(derived ? { derived: [lastPart(id) + (oneToOne ? ":1-1" : "")] } : { column: lastPart(id) }),
      })),
      measures: this.measures.map(({ name, kind, parameters, returnType, configuration }) => ({
        name,
        function: {
          expression: kind.replace(/^APPROX_/, ""),
          parameter: linked(parameters),
          returntype: returnType || { APPROX_COUNT_DISTINCT: "hllc(12)", COUNT_DISTINCT: "bitmap" }[kind],
          configuration,
        },
      })),
      rowkey: { rowkey_columns: this.rowKey },
      aggregation_groups: this.groups.map(({ includes, select_rule: rule }) => ({
        includes,
        select_rule: {
          ...rule,
          hierarchy_dims: rule.hierarchy_dims.filter((each) => each.length),
          joint_dims: rule.joint_dims.filter((each) => each.length),
        },
      })),
      hbase_mapping: this.#mapping(),
      partition_date_start: this.start || 0,
      override_kylin_properties: Object.fromEntries(
        this.overrides.filter(({ key }) => key).map(({ key, value }) => [key, value]),
      ),
    };
  }

  text() {
    return definitionText(this.toDescriptor());
  }

  #neededKeys() {
    const keys = this.dimensions.flatMap(({ id, derived }) =>
      derived ? (this.schema.tables.find(({ alias }) => id.startsWith(`${alias}.`))?.join?.foreign_key ?? []) : [id],
    );
    return [...new Set(keys)];
  }

  /** The written mapping holds while it names the same measures. Otherwise the default does. */
  #mapping() {
    const mapping = this.written.hbase_mapping;
    const mapped = mapping?.column_family.flatMap((family) => family.columns.flatMap((column) => column.measure_refs));
    /** @param {string[]} names */
    const key = (names) =>
      names
        .map((name) => name.toUpperCase())
        .sort()
        .join();
    return key(mapped ?? []) === key(this.measures.map((measure) => measure.name)) ? mapping : undefined;
  }
}

/**
 * A column that leaves a group leaves its rules too.
 * @type {(group: Api.Group, includes: string[]) => void}
 */
export function setIncludes(group, includes) {
  const rule = group.select_rule;
  /** @param {string[]} ids */
  const kept = (ids) => ids.filter((id) => includes.includes(id));
  group.includes = includes;
  rule.mandatory_dims = kept(rule.mandatory_dims);
  rule.hierarchy_dims = rule.hierarchy_dims.map(kept);
  rule.joint_dims = rule.joint_dims.map(kept);
}
