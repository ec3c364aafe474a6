import { get } from "../../core/api.js";

/** @import { Ace } from "ace-builds" */

const NAME = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*`;
const QUALIFIER = new RegExp(String.raw`(${NAME})\.$`, "u");
/** It looks ahead for the second name, which may be the first of the next pair. */
const NAME_PAIRS = new RegExp(String.raw`(${NAME})(?=\s+(?:as\s+)?(${NAME}))`, "giu");

/** @param {string} written */
const meant = (written) =>
  written.startsWith('"') ? written.slice(1, -1).replaceAll('""', '"') : written.toUpperCase();

/** The tables, columns and words that a query may have, each as it must be written. */
export class Names {
  #words;

  /**
   * @param {Api.Table[]} tables
   * @param {Api.SqlWords} words
   */
  constructor(tables, { reserved, functions }) {
    this.tables = tables;
    this.#words = new Map([
      ...functions.map((word) => pair(word, "function")),
      ...reserved.map((word) => pair(word, "keyword")),
    ]);
  }

  /** @param {Promise<Api.Table[]>} tables */
  static async of(tables) {
    /** @type {[Api.Table[], Api.SqlWords]} */
    const [found, words] = await Promise.all([tables, get("/query/words")]);
    return new Names(found, words);
  }

  /** @param {string} name */
  spelt(name) {
    return /^[A-Z_]\w*$/.test(name) && !this.#words.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
  }

  /**
   * @param {string} sql
   * @param {string} before its line, up to the word that is being typed
   * @returns {Ace.Completion[]}
   */
  completions(sql, before) {
    if (!before.endsWith(".")) {
      return [
        ...this.tables.flatMap((table) => [this.#table(table, this.#needsDatabase(table)), ...this.#columns(table)]),
        ...[...this.#words].map(([word, meta]) => ({ value: word.toLowerCase(), meta, score: 0 })),
      ];
    }
    const qualifier = meant(QUALIFIER.exec(before)?.[1] ?? "");
    const aliased = [...sql.matchAll(NAME_PAIRS)].filter(([, , alias = ""]) => meant(alias) === qualifier);
    const owners = [qualifier, ...aliased.map(([, table = ""]) => meant(table))];
    return this.tables.flatMap((table) => [
      ...(table.database === qualifier ? [this.#table(table, false)] : []),
      ...(owners.includes(table.name) ? this.#columns(table) : []),
    ]);
  }

  /** @param {Api.Table} table */
  #needsDatabase(table) {
    return table.database !== "DEFAULT" && this.tables.some((other) => other !== table && other.name === table.name);
  }

  /** @type {(table: Api.Table, qualified: boolean) => Ace.Completion} */
  #table({ database, name }, qualified) {
    const parts = qualified ? [database, name] : [name];
    return {
      caption: parts.join("."),
      value: parts.map((part) => this.spelt(part)).join("."),
      meta: "table",
      score: 200,
    };
  }

  /** @type {(table: Api.Table) => Ace.Completion[]} */
  #columns(table) {
    return table.columns.map(({ name }) => ({ caption: name, value: this.spelt(name), meta: table.name, score: 100 }));
  }
}

/** @type {(word: string, kind: string) => [string, string]} */
const pair = (word, kind) => [word, kind];
