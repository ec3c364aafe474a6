/** @type {Map<string, Promise<unknown>>} */
const loaded = new Map();

/**
 * Loads a library that is not a module, once.
 * @param {string} file
 */
export function loadScript(file) {
  const loading =
    loaded.get(file) ??
    new Promise((onload, onerror) => {
      const script = Object.assign(document.createElement("script"), { src: `/kylin/lib/${file}`, onload, onerror });
      document.head.append(script);
    });
  loaded.set(file, loading);
  return loading;
}
