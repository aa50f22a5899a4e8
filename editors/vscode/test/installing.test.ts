// Run with only the .vsix and a Python that has no package. pip really installs them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import * as path from "node:path";
import { after, before } from "node:test";
import { PYTHON, REPOSITORY, write } from "./support/files";
import { Workbench } from "./support/workbench";

const INSTALL_MS = 300_000;
const workbench = new Workbench({
  files: {
    "sum.prompt": "---\nexpect: int\nanswer: 7\n---\nA <teacher|pirate> adds 3 and 4.",
    "pip.py": "raise SystemExit('the workspace ran')",
    "venv.py": "raise SystemExit('the workspace ran')",
  },
});
const endpoint = spawn(PYTHON, [path.join(REPOSITORY, "tests/stand_in.py")]);
const userSettings = path.join(workbench.server.root, ".config/promptls/settings.toml");
const bare = path.join(workbench.server.root, "bare");
let url = "";

before(async () => {
  url = String(await once(endpoint.stdout, "data")).trim();
  execFileSync(PYTHON, ["-m", "venv", "--without-pip", bare]);
  workbench.server.setMachineSettings({ "promptls.python.path": path.join(bare, "bin/python") });
  await workbench.start();
});
after(async () => {
  endpoint.kill();
  await workbench.stop();
});

workbench.test("with no model, Run says where to set one", async () => {
  await workbench.clickLens(await workbench.open("sum.prompt"), "Run");
  const offer = workbench.notification(/No model is set.*front matter.*settings\.toml/);
  await offer.getByRole("button", { name: "Install" }).waitFor();
  assert.doesNotMatch(await offer.innerText(), /--|clone/);
  await workbench.page.locator(".codelens-decoration").getByText("Run", { exact: true }).waitFor();
});

workbench.test("a button installs what a run needs, and the run goes on", async () => {
  await workbench.notification("No model is set").getByRole("button", { name: "Cancel" }).click();
  write(userSettings, `base_url = "${url}"\nmodel = "stand-in"`);
  const editor = await workbench.open("sum.prompt");
  await workbench.clickLens(editor, "Run");
  await workbench.notification(/numpy.*openai/).getByRole("button", { name: "Install" }).click();
  await workbench.notification("1/2 passed").waitFor({ timeout: INSTALL_MS });
  await workbench.waitForText(editor, /pirate.{1,2}−100\? pts/);
  assert.equal(readdirSync(path.join(workbench.server.data, "User/globalStorage/promptls.promptls")).length, 1);
  assert.ok(!existsSync(path.join(bare, "bin/pip")));
});

workbench.test("after a reload, the installed packages read the results", async () => {
  await workbench.reload();
  await workbench.waitForText(await workbench.open("sum.prompt"), /pirate.{1,2}−100\? pts/);
});
