// A machine that starts with no Python. Each test builds on the one before, as its user would.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import * as path from "node:path";
import { after, before } from "node:test";
import { INSTALLED_SERVER, PYTHON, writeScript } from "./support/files";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const workbench = new Workbench({ files: { "mistake.prompt": "##summ([1])" }, withoutPython: true });
const { server } = workbench;

before(() => workbench.start());
after(() => workbench.stop());

async function waitForServer(command: string): Promise<void> {
  await eventually(() => assert.ok(server.readOutput().includes(`Starting ${command}`), command));
  await workbench.editor("mistake.prompt").locator(".squiggly-error").waitFor();
}

workbench.test("missing Python is reported", async () => {
  await workbench.open("mistake.prompt");
  await workbench.notification("needs Python 3.11 or newer. No Python was found on PATH.").waitFor();
});

workbench.test("an old Python is named with its version", async () => {
  writeScript(path.join(server.bin, "python3"), "echo Python 3.9.18");
  await workbench.runCommand("promptls: Restart Server");
  await workbench.notification("python3 is Python 3.9.18, which is too old").waitFor();
});

workbench.test("Retry finds a new Python behind the old one", async () => {
  const python = path.join(server.bin, "python3.12");
  symlinkSync(PYTHON, python);
  await workbench.notification("too old").getByRole("button", { name: "Retry" }).click();
  await waitForServer(`${python} -I -S`);
});

workbench.test("the setting's Python comes before PATH", async () => {
  server.setMachineSettings({ "promptls.python.path": PYTHON });
  await waitForServer(`${PYTHON} -I -S`);
});

workbench.test("the setting's server comes before the bundled one", async () => {
  server.setMachineSettings({ "promptls.python.path": PYTHON, "promptls.server.path": INSTALLED_SERVER });
  await waitForServer(`${INSTALLED_SERVER} serve`);
});

workbench.test("a broken server in the setting is explained, and the bundled one runs", async () => {
  const broken = writeScript(path.join(server.root, "broken server"), "echo No module named lark >&2; exit 1");
  server.setMachineSettings({ "promptls.server.path": broken });
  await workbench.notification(/failed to run \(No module named lark\)\. Using the bundled server/).waitFor();
  await workbench.editor("mistake.prompt").locator(".squiggly-error").waitFor();
});

workbench.test("a setting that names nothing is explained", async () => {
  server.setMachineSettings({ "promptls.server.path": "./nowhere" });
  await workbench.notification("promptls.server.path: ./nowhere was not found.").waitFor();
});
