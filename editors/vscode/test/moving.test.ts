// Files that are renamed in the Explorer.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const workbench = new Workbench({
  files: {
    "qa.prompt": "---\ncases: t.csv\n---\n<a|b> {{q}} {{> examples}}",
    "_examples.prompt": "Example",
    "t.csv": "q\none",
  },
});

before(() => workbench.start());
after(() => workbench.stop());

async function rename(oldName: string, newName: string): Promise<void> {
  const { page } = workbench;
  const explorer = page.locator(".explorer-folders-view");
  const consent = page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" });
  await explorer.getByText(oldName, { exact: true }).click();
  await page.keyboard.press("F2");
  await explorer.locator("input").fill(newName);
  await page.keyboard.press("Enter");
  await eventually(async () => {
    if (await consent.isVisible()) {
      await consent.click(); // VS Code asks before an extension's edit
    }
    assert.ok(await explorer.getByText(newName, { exact: true }).isVisible());
  });
}

workbench.test("paths, problems and the preview follow a rename", async () => {
  const { page } = workbench;
  const preview = workbench.editor("qa.preview");
  await workbench.clickLens(await workbench.open("qa.prompt"), "Preview");
  await workbench.waitForText(preview, /a one Example/);
  await rename("t.csv", "rows.csv");
  await rename("qa.prompt", "quiz.prompt");
  await workbench.open("quiz.prompt");
  await page.keyboard.type(" moved");
  await workbench.waitForText(preview, /a one Example moved/);

  await workbench.open("_examples.prompt");
  await page.keyboard.insertText(" $$nope(1)");
  await page.keyboard.press("Control+s");
  await workbench.runCommand("View: Toggle Problems");
  const problems = page.locator(".markers-panel");
  await problems.getByText("_examples.prompt", { exact: true }).first().waitFor();
  await rename("_examples.prompt", "_shots.prompt");
  await problems.getByText("_shots.prompt", { exact: true }).first().waitFor();
  await problems.getByText("_examples.prompt", { exact: true }).first().waitFor({ state: "detached" });
  await workbench.waitForText(await workbench.open("quiz.prompt"), /cases: rows.csv[^]*\{\{> shots\}\}/);
});

test("the session logged no error", () => {
  assert.doesNotMatch(workbench.server.readOutput(), /\[error\]/);
});
