import { go, inProject } from "../../core/address.js";
import { call, definitionText, descriptorOf, path } from "../../core/api.js";
import { download } from "../../core/download.js";
import { ask, tell } from "../../ui/dialog.js";
import { bind, textField } from "../../ui/fields.js";
import { button, when } from "../../ui/parts.js";
import { losses, readySegments } from "./facts.js";

/** @import { Action } from "../../ui/work.js" */

/** @type {(project: string, cube: Api.Cube, action: Action, changed: () => Promise<unknown>) => Content} */
export function adminActions(project, cube, action, changed) {
  const { name } = cube;
  const enabled = cube.status === "READY";
  const ready = readySegments(cube);
  /** @param {string} verb */
  const send = (verb) => call("PUT", path`/cubes/${name}/${verb}`).then(changed);

  const disable = () =>
    ask({
      title: `Disable ${name}?`,
      body: () => "It stops answering queries until it is enabled. Its segments stay.",
      confirm: ["Disable cube", () => send("disable")],
    });

  const purge = () =>
    ask({
      title: `Purge ${name}?`,
      body: () => [
        losses(ready),
        "The definition stays. History can roll this back for as long as their data is kept.",
      ],
      destructive: true,
      confirm: ["Purge cube", () => send("purge")],
    });

  function clone() {
    const form = { cubeName: `${name}_clone` };
    const copy = () =>
      call("PUT", path`/cubes/${name}/clone`, form).then(() => go(inProject(project, "cubes", form.cubeName)));
    ask({
      title: `Clone ${name}`,
      body: () =>
        textField("Name", bind(form, "cubeName"), { required: true, help: "It gets the definition, and no segments." }),
      confirm: ["Clone cube", copy],
    });
  }

  async function dropNow() {
    // Under the cube's own name, a cube_desc needs no cube/ file beside it.
    const definition = definitionText({ ...(await descriptorOf(name)), name });
    await call("DELETE", path`/cubes/${name}`);
    download(`${name}.json`, "application/json", definition);
    tell(`Dropped the cube ${name}.`);
    go(inProject(project, "cubes"));
  }

  const drop = () =>
    ask({
      title: `Drop ${name}?`,
      body: () => [
        losses(ready),
        ` Its definition is deleted too. You get a copy, ${name}.json, which undoing this needs.`,
      ],
      destructive: true,
      confirm: ["Drop cube", dropNow],
    });

  return [
    button("Drop", drop, { look: "danger" }),
    when(!enabled && ready.length, button("Purge", purge, { look: "danger" })),
    button("Clone", clone),
    when(ready.length, enabled ? button("Disable", disable) : button("Enable", () => action.run(() => send("enable")))),
    button("Edit", inProject(project, "cubes", name, "edit")),
  ];
}
