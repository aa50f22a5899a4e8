// A workspace that offers its own programs, through its settings and through PATH.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { after, before } from "node:test";
import { INSTALLED_SERVER, writeScript } from "./support/files";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const settings = { "promptls.server.path": "../chosen-server", "promptls.python.path": "../chosen-python" };
const workbench = new Workbench({
  files: { "mistake.prompt": "##summ([1])", ".vscode/settings.json": JSON.stringify(settings) },
  untrusted: true,
});
const { root, workspace } = workbench.server;
const programsRun = path.join(root, "programs-run");

before(async () => {
  // The chosen ones lie outside the workspace, so only ignoring the settings keeps them from running.
  for (const name of ["../chosen-server", "../chosen-python", "bin/python3", "python3"]) {
    writeScript(path.join(workspace, name), `echo ${name} >> "${programsRun}"; exec "${INSTALLED_SERVER}" "$@"`);
  }
  await workbench.start();
});
after(() => workbench.stop());

workbench.test("an untrusted workspace gets the bundled server and runs nothing of its own", async () => {
  const editor = await workbench.open("mistake.prompt");
  await editor.locator(".squiggly-error").waitFor();
  assert.equal(existsSync(programsRun), false);
  await eventually(() => assert.match(workbench.server.readOutput(), /python3 is in a workspace that is not trusted/));
});

workbench.test("trusting the workspace switches to its server", async () => {
  await workbench.runCommand("Workspaces: Manage Workspace Trust");
  await workbench.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust/ }).first().click();
  await eventually(() => assert.match(workbench.server.readOutput(), /Starting \S+chosen-server serve/));
  assert.match(readFileSync(programsRun, "utf8"), /chosen-server/);
});
