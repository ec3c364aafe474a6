const BLACK_LIST = /"cuboid_black_list": ?\[[^\]]*]/g;

/** Says "signed-out" when the server no longer knows the session, and hears who has "signed-in". */
export const server = new EventTarget();

/** The server's no. `field` is the one of the request that must change, if it knows one. */
export class Refusal extends Error {
  /** @param {{ msg: string, errorCode: string, field: string | null }} body */
  constructor({ msg, errorCode, field }) {
    super(msg);
    this.code = errorCode;
    this.field = field;
  }
}

/** Never ends if someone else signs in, since they did not ask for what was interrupted. */
const sameUserIsBack = () =>
  new Promise((resolve) => {
    const answer = (/** @type {Event} */ event) => event instanceof CustomEvent && event.detail.same && resolve(null);
    server.addEventListener("signed-in", answer, { once: true });
  });

/**
 * A path whose `${parts}` are escaped.
 * @param {TemplateStringsArray} fixed
 * @param {(string | number)[]} parts
 */
export function path(fixed, ...parts) {
  return String.raw(fixed, ...parts.map(encodeURIComponent));
}

/**
 * A query that fails after its first rows breaks its answer off, and says why in the last bytes.
 * @param {Response} response
 * @param {AbortSignal} [signal]
 */
async function textOf(response, signal) {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  try {
    for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
      text += decoder.decode(part.value, { stream: true });
    }
    return text;
  } catch (cause) {
    const why = /"isException":true,"exceptionMessage":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
    const unknown = "The answer was broken off. The server's log says why.";
    throw signal?.aborted ? cause : new Error(why ? JSON.parse(why) : unknown);
  }
}

/**
 * @template T
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} route
 * @param {object} [body] a file goes as it is, and anything else as JSON
 * @param {object} [options]
 * @param {AbortSignal} [options.signal]
 * @param {Record<string, string>} [options.headers]
 * @param {boolean} [options.resumes] whether it waits out an ended session, and goes on where the user was
 * @returns {Promise<T>}
 */
export async function call(method, route, body, { signal, headers, resumes = true } = {}) {
  const isFile = body instanceof File;
  const response = await fetch(`/kylin/api${route}`, {
    method,
    signal,
    headers: { "X-Requested-With": "fetch", "Content-Type": isFile ? "text/csv" : "application/json", ...headers },
    body: isFile ? body : JSON.stringify(body),
  }).catch((cause) => {
    throw signal?.aborted ? cause : new Error("The server does not answer. Check that it is running, and try again.");
  });
  const text = await textOf(response, signal);
  if (response.ok) {
    // A cuboid's id has up to 63 bits, and a number here holds 53.
    const quoted = text
      .replace(/"(id|parent|cuboid)":(\d{16,})/g, '"$1":"$2"')
      .replace(BLACK_LIST, (list) => list.replace(/(?<!["\d])\d{16,}/g, '"$&"'));
    return JSON.parse(quoted || "null");
  }
  if (response.status === 401) {
    server.dispatchEvent(new Event("signed-out"));
    if (resumes) {
      await sameUserIsBack();
      return call(method, route, body, { signal, headers });
    }
  }
  const isOurs = response.headers.get("Content-Type")?.includes("json");
  throw isOurs ? new Refusal(JSON.parse(text)) : new Error(`The server answered with status ${response.status}.`);
}

/**
 * @template T
 * @param {string} route
 * @returns {Promise<T>}
 */
export const get = (route) => call("GET", route);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(project: string) => Promise<Api.Table[]>} */
export const tablesOf = (project) => get(path`/tables?project=${project}`);

/** @type {(project: string) => Promise<Api.Model[]>} */
export const modelsOf = (project) => get(path`/models?projectName=${project}`);

/** @type {(project: string) => Promise<Api.Cube[]>} */
export const cubesOf = (project) => get(path`/cubes?projectName=${project}`);

/** @type {(cube: string) => Promise<Api.CubeDesc>} */
export const descriptorOf = (cube) => get(path`/cube_desc/${cube}/desc`);

/**
 * Definitions as JSON, in which the cuboids' ids that were read as text are numbers again.
 * @param {unknown} definitions
 */
export const definitionText = (definitions) =>
  JSON.stringify(definitions, null, 2).replace(BLACK_LIST, (list) => list.replace(/"(\d+)"/g, "$1"));
