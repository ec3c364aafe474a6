import { cubesOf, definitionText, descriptorOf } from "../../core/api.js";

/** The ALIAS of ALIAS.COLUMN, or else a quoted text, which stays. */
const REFERENCE = /'[^']*'|(?:(?<![\w.])|(?<=^topn\.\w+\.))\w+(?=\.["`]?[\p{L}\p{N}_]+(?![\p{L}\p{N}_.]))/gu;

/** Fields whose text may look like a column, and is none. */
const LITERAL =
  /^(name|description|comment|fact_table|tableIdentity|measure_refs|null_string|notify_list|override_\w+|\w+_format)$/;

/**
 * Rewrites a model's or a cube's references to the tables whose aliases change.
 * @type {(part: object, aliases: Map<string, string>, listName?: string) => void}
 */
function rewrite(part, aliases, listName) {
  const aliasFor = (/** @type {string} */ old) => aliases.get(old.toUpperCase()) ?? old;
  for (const [key, value] of Object.entries(part)) {
    const field = listName ?? key;
    if (LITERAL.test(field) || value === null) {
      continue;
    }
    if (typeof value === "object") {
      rewrite(value, aliases, Array.isArray(value) ? field : undefined);
    } else if (typeof value === "string") {
      const text = /^table(Alias)?$/.test(field) ? aliasFor(value) : value.replace(REFERENCE, aliasFor);
      // A TOP_N's encodings have their columns in their keys.
      const name = key.replace(REFERENCE, aliasFor);
      if (name !== key) {
        Reflect.deleteProperty(part, key);
      }
      Reflect.set(part, name, text);
    }
  }
}

/** The aliases of a model that is being edited. All that names a table follows its alias, and so do the cubes. */
export class Aliases {
  #model;
  #opened;
  /** What is typed while it is no alias yet, or is another table's. @type {WeakMap<Api.Lookup, string>} */
  #typed = new WeakMap();

  /** @param {Api.Model} model */
  constructor(model) {
    this.#model = model;
    this.#opened = model.lookups.map((lookup) => ({ lookup, table: lookup.table, alias: lookup.alias }));
  }

  /** @param {Api.Lookup} lookup */
  of(lookup) {
    return this.#typed.get(lookup) ?? lookup.alias;
  }

  /** @type {(lookup: Api.Lookup, alias: string) => void} */
  set(lookup, alias) {
    const others = this.#model.lookups.filter((other) => other !== lookup).map((other) => other.alias);
    if (/^[A-Z_]\w*$/.test(alias) && ![this.#model.fact_table_alias, ...others].includes(alias)) {
      this.#typed.delete(lookup);
      rewrite(this.#model, new Map(lookup.alias ? [[lookup.alias, alias]] : []));
      lookup.alias = alias;
    } else {
      this.#typed.set(lookup, alias);
    }
  }

  /** @param {string} alias */
  setFact(alias) {
    const old = this.#model.fact_table_alias;
    if (old && !this.#model.lookups.some((lookup) => [old, alias].includes(lookup.alias))) {
      rewrite(this.#model, new Map([[old, alias]]));
    }
    this.#model.fact_table_alias = alias;
  }

  /**
   * The definitions of the model's cubes that name a table by an alias that has changed, with the new one.
   * @param {string} project
   */
  async changedCubes(project) {
    const renamed = this.#opened.filter(({ lookup, table, alias }) => lookup.table === table && lookup.alias !== alias);
    const aliases = new Map(renamed.map(({ lookup, alias }) => [alias, lookup.alias]));
    const cubes = aliases.size ? (await cubesOf(project)).filter((cube) => cube.model === this.#model.name) : [];
    const changed = (await Promise.all(cubes.map(({ name }) => descriptorOf(name)))).flatMap((cube) => {
      const before = definitionText(cube);
      rewrite(cube, aliases);
      return definitionText(cube) === before ? [] : definitionText(cube);
    });
    // Several cubes may have one definition.
    return [...new Set(changed)];
  }
}
