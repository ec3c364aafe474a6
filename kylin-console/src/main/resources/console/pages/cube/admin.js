import { go, inProject } from "../../core/address.js";
import { call, definitionText, descriptorOf, path } from "../../core/api.js";
import { download } from "../../core/download.js";
import { ask, tell } from "../../ui/dialog.js";
import { bind, textField } from "../../ui/fields.js";
import { button, when } from "../../ui/parts.js";
import { askToChange } from "./change.js";
import { readySegments } from "./facts.js";

/** @type {(cube: Api.Cube, changed: () => Promise<unknown>) => Content} */
export function adminActions(cube, changed) {
  const { name, project } = cube;
  const enabled = cube.status === "READY";
  const built = readySegments(cube).length > 0;

  const disable = () =>
    ask({
      title: `Disable ${name}?`,
      body: () => "It stops answering queries until it is enabled. Its segments stay.",
      confirm: ["Disable cube", () => call("PUT", path`/cubes/${name}/disable`).then(changed)],
    });

  const purge = () =>
    askToChange(name, {
      title: `Purge ${name}?`,
      request: () => ["purge"],
      aside: "The definition stays. History can roll this back for as long as their data is kept.",
      destructive: true,
      confirm: ["Purge cube", (send) => send().then(changed)],
    });

  function clone() {
    const form = { cubeName: `${name}_clone` };
    const copy = () =>
      call("PUT", path`/cubes/${name}/clone`, form).then(() => go(inProject(project, "cubes", form.cubeName)));
    const help =
      "It gets the definition, with no segments and no history. If a dropped cube had this name, that drop can no longer be undone.";
    ask({
      title: `Clone ${name}`,
      body: (action) =>
        textField("Name", bind(form, "cubeName"), { required: true, help, error: action.errorAt("cubeName") }),
      confirm: ["Clone cube", copy],
    });
  }

  /** @param {() => Promise<unknown>} send */
  async function dropNow(send) {
    // Under the cube's own name, a cube_desc needs no cube/ file beside it.
    const definition = definitionText({ ...(await descriptorOf(name)), name });
    await send();
    download(`${name}.json`, "application/json", definition);
    tell(`Dropped the cube ${name}.`);
    go(inProject(project, "cubes"));
  }

  const drop = () =>
    askToChange(name, {
      title: `Drop ${name}?`,
      request: () => [""],
      aside: `Its definition is deleted. You get a copy, ${name}.json. To undo this, choose that under Cubes, From a file.`,
      destructive: true,
      confirm: ["Drop cube", dropNow],
    });

  return [
    button("Drop", drop, { look: "danger" }),
    when(built, enabled ? button("Disable", disable) : button("Purge", purge, { look: "danger" })),
    button("Clone", clone),
    button("Edit", inProject(project, "cubes", name, "edit")),
  ];
}
