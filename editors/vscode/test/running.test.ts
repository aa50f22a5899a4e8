// The Run lens of the bundled server, against the stand-in for a model's endpoint.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { after, before } from "node:test";
import { PYTHON, REPOSITORY, VIRTUALENV_PYTHON, write } from "./support/files";
import { Workbench } from "./support/workbench";

const HEADER = "---\nexpect: int\nanswer: 7\n---\n";
const workbench = new Workbench({
  files: {
    "sum.prompt": `${HEADER}😀 A <teacher|pirate> adds 3 and 4.[ Be brief.]`,
    "slow.prompt": `${HEADER}😀 A sloth adds 3 and 4.`,
  },
});
const endpoint = spawn(PYTHON, [path.join(REPOSITORY, "tests/stand_in.py")]);

before(async () => {
  const url = String(await once(endpoint.stdout, "data")).trim();
  write(path.join(workbench.server.root, ".config/promptls/settings.toml"), `base_url = "${url}"\nmodel = "stand-in"`);
  // This Python has the `openai` package.
  workbench.server.setMachineSettings({ "promptls.python.path": VIRTUALENV_PYTHON });
  await workbench.start();
});
after(async () => {
  endpoint.kill();
  await workbench.stop();
});

workbench.test("after a run, each alternative shows its pass rate", async () => {
  const editor = await workbench.open("sum.prompt");
  await editor.locator(".codelens-decoration").getByText("Run", { exact: true }).click();
  await workbench.notification("2/4 passed").waitFor();
  await workbench.waitForText(editor, /teacher.{1,2}100% \(2\/2\).?\|pirate.{1,2}0% \(0\/2\)/);
  await workbench.waitForText(editor, /without: 50% \(1\/2\)/);
  await editor.locator(".codelens-decoration").getByText("Run", { exact: true }).waitFor();
});

workbench.test("the rates go when the prompt changes", async () => {
  const editor = await workbench.open("sum.prompt");
  await workbench.page.keyboard.type(" Now.");
  await workbench.waitForText(editor, /<teacher\|pirate> adds 3 and 4.\[ Be brief.\] Now\./);
});

workbench.test("a run shows progress, and its lens stops it", async () => {
  const lenses = (await workbench.open("slow.prompt")).locator(".codelens-decoration");
  await lenses.getByText("Run", { exact: true }).click();
  await workbench.page.locator(".statusbar").getByText("Asking stand-in").waitFor();
  await lenses.getByText("Stop run").click();
  await workbench.notification("stopped").waitFor();
  await lenses.getByText("Run", { exact: true }).waitFor();
});
