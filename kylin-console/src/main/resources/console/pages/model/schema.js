import { lastPart, tableName } from "../../core/format.js";

/** @typedef {{ id: string, alias: string, name: string, type: string, computed?: boolean }} Column `id` is ALIAS.NAME */

/** @type {(fact: string) => Api.Model} */
export const blankModel = (fact) => ({
  name: "",
  description: "",
  fact_table: fact,
  fact_table_alias: lastPart(fact),
  lookups: [],
  filter_condition: "",
  partition_desc: { partition_date_column: null, partition_date_format: "yyyy-MM-dd" },
});

/** The columns that a model offers, under their tables' aliases. */
export class Schema {
  /** @type {(alias: string, table: string, tables: Api.Table[]) => Column[]} */
  static columnsOf = (alias, table, tables) =>
    (tables.find((each) => tableName(each) === table)?.columns ?? []).map(({ name, datatype }) => ({
      id: `${alias}.${name}`,
      alias,
      name,
      type: datatype,
    }));

  /**
   * @param {Api.Model} model
   * @param {Api.Table[]} tables
   */
  constructor(model, tables) {
    this.model = model;
    /** @type {{ alias: string, table: string, kind: string, join?: Api.Lookup["join"] }[]} */
    this.tables = [{ alias: model.fact_table_alias, table: model.fact_table, kind: "FACT" }, ...model.lookups];
    const computed = (model.computed_columns ?? []).filter((column) => column.columnName);
    /** @type {Column[]} */
    this.columns = this.tables.flatMap(({ alias, table }) => [
      ...Schema.columnsOf(alias, table, tables),
      ...computed
        .filter((column) => this.ownerOf(column) === alias)
        .map(({ columnName, datatype }) => {
          const name = columnName.trim().toUpperCase();
          return { id: `${alias}.${name}`, alias, name, type: datatype || "computed", computed: true };
        }),
    ]);
  }

  /**
   * The alias of a computed column's table.
   * @param {Api.ComputedColumn} column
   */
  ownerOf({ tableAlias, tableIdentity }) {
    return this.#aliasOf((tableAlias || tableIdentity || this.model.fact_table_alias).toUpperCase());
  }

  /** @param {Api.ComputedColumn} column */
  idOfComputed(column) {
    return `${this.ownerOf(column)}.${column.columnName.trim().toUpperCase()}`;
  }

  /** @param {string} written an alias, TABLE or DB.TABLE */
  #aliasOf(written) {
    const named = this.tables.filter(({ table }) => table === written || lastPart(table) === written);
    const found =
      this.tables.find(({ alias }) => alias === written) ?? named.find(({ alias }) => alias === lastPart(written));
    return (found ?? named[0])?.alias ?? written;
  }

  /**
   * The id of a column in any of its spellings: COL, ALIAS.COL, TABLE.COL or DB.TABLE.COL. Other text stays as it is.
   * @param {string} written
   * @param {string[]} [preferred] the ids that a bare name means first
   */
  idOf(written, preferred = []) {
    const upper = written.toUpperCase();
    const owner = upper.slice(0, Math.max(0, upper.lastIndexOf(".")));
    const named = this.columns.filter(
      (column) => column.name === lastPart(upper) && (!owner || column.alias === this.#aliasOf(owner)),
    );
    return (named.find((column) => preferred.includes(column.id)) ?? named[0])?.id ?? written;
  }

  /**
   * A column's name, with its table's if the bare name would mean another.
   * @param {string} id
   */
  label(id) {
    return this.idOf(lastPart(id)) === id ? lastPart(id) : id;
  }

  /**
   * @param {string[]} ids
   * @returns {[string, string][]}
   */
  choices(ids = this.columns.map((column) => column.id)) {
    return ids.map((id) => [id, this.label(id)]);
  }
}
