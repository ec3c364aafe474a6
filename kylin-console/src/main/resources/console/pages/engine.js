import { selectField } from "../ui/fields.js";

const KEY = "kylin.engine";

/** @type {(unset: string) => [string, string][]} */
const choices = (unset) => [
  ["", unset],
  ["mr", "MapReduce"],
  ["spark", "Spark"],
];

/**
 * The engine of the jobs that a request starts.
 * @param {{ settings: Record<string, string> }} request
 */
export function jobEngineField(request) {
  /** @param {string} engine */
  const set = (engine) => {
    request.settings = engine ? { [KEY]: engine } : {};
  };
  return selectField("Engine", { value: request.settings[KEY] ?? "", set }, choices("The cube's"));
}

/**
 * A cube's engine, which is one of its overrides.
 * @param {{ key: string, value: string }[]} overrides
 * @param {object} written the cube's definition
 */
export function cubeEngineField(overrides, written) {
  const at = overrides.findIndex(({ key }) => key === KEY);
  /** @param {string} value */
  const set = (value) =>
    overrides.splice(at < 0 ? overrides.length : at, at < 0 ? 0 : 1, ...(value ? [{ key: KEY, value }] : []));
  const asksForSpark = "engine_type" in written && Number(written.engine_type) === 4;
  const unset = asksForSpark ? "Spark, if the server has it" : "Default";
  return selectField("Engine", { value: overrides[at]?.value.toLowerCase() ?? "", set }, choices(unset));
}
