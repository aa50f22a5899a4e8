// The Run lens of the bundled server, against the stand-in for a model's endpoint.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { INSTALLED_SERVER } from "./support/files";
import { useWithStandIn } from "./support/stand-in";
import { Workbench } from "./support/workbench";

const HEADER = "---\nexpect: int\nanswer: 7\n---\n";
const EFFECTS = /teacher.{1,2}ref.?\|pirate.{1,2}−100\? pts/;
const workbench = new Workbench({
  files: {
    "sum.prompt": `${HEADER}😀 A <teacher|pirate> adds 3 and 4.[ Be brief.]`,
    "other.prompt": `${HEADER}Ask a <pirate|teacher>.`,
    "large.prompt": `${HEADER}<pirate|teacher> ${"<a|b>".repeat(10)}`,
    "slow.prompt": `${HEADER}😀 A sloth adds 3 and 4.`,
  },
});
useWithStandIn(workbench);

workbench.test("after a run, each alternative shows its effect", async () => {
  const editor = await workbench.open("sum.prompt");
  await workbench.clickLens(editor, "Run");
  await workbench.notification("2/4 passed").getByRole("button", { name: "Pin" }).waitFor();
  await workbench.waitForText(editor, EFFECTS);
  await workbench.waitForText(editor, /without: 0\? pts/);
  const { x, y } = await workbench.findWord(editor, "−100");
  await workbench.page.mouse.move(x + 5, y, { steps: 3 });
  await workbench.page.locator(".monaco-hover").getByText(/On stand-in: −100 points.*passes 0%/).waitFor();
});

workbench.test("Open report shows the page, whose script lists the replies", async () => {
  await workbench.clickLens(await workbench.open("sum.prompt"), "Open report");
  const report = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await report.locator("article").getByText("It is 8.").first().waitFor({ state: "attached" });
});

workbench.test("the panel has the theme's colours, and says when the prompt has outgrown it", async () => {
  const report = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const background = (element: Element) => getComputedStyle(element).backgroundColor;
  const editor = workbench.page.locator(".editor-instance .monaco-editor").first();
  assert.equal(await report.locator("body").evaluate(background), await editor.evaluate(background));
  await editor.locator(".view-line").getByText("adds").click();
  await workbench.page.keyboard.type("x");
  await report.getByText("The prompt has changed since").waitFor();
  await workbench.page.keyboard.press("Backspace");
  await report.getByText("The prompt has changed since").waitFor({ state: "hidden" });
  await workbench.runCommand("File: Save");
});

workbench.test("the panel and the hints follow a run made in a terminal", async () => {
  const { root, workspace } = workbench.server;
  execFileSync(INSTALLED_SERVER, ["run", "sum.prompt", "--repeat", "3"], { cwd: workspace, env: { HOME: root } });
  const report = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await report.getByText("6/12 passed").first().waitFor();
  await workbench.runCommand("View: Close All Editors");
  execFileSync(INSTALLED_SERVER, ["run", "other.prompt"], { cwd: workspace, env: { HOME: root } });
  await workbench.waitForText(await workbench.open("other.prompt"), /teacher.{1,2}\+100\? pts/);
});

workbench.test("the best wording can be pinned", async () => {
  const editor = await workbench.open("other.prompt");
  await workbench.chooseCodeAction(/Pin the best wording/);
  await workbench.waitForText(editor, /---\nAsk a teacher\./);
});

workbench.test("the effects survive a reload, and go when the prompt changes", async () => {
  await workbench.runCommand("File: Save");
  await workbench.reload();
  const editor = await workbench.open("sum.prompt");
  await workbench.waitForText(editor, EFFECTS);
  await workbench.page.keyboard.type(" Now.");
  await workbench.waitForText(editor, /<teacher\|pirate> adds 3 and 4.\[ Be brief.\] Now\./);
});

workbench.test("a large matrix offers a budget", async () => {
  await workbench.clickLens(await workbench.open("large.prompt"), "Run");
  const question = workbench.notification("Send 2,048 requests");
  await question.getByRole("button", { name: "Send" }).waitFor();
  await question.getByRole("button", { name: "Budget of 200" }).click();
  await workbench.notification("This is a sample").waitFor();
});

workbench.test("a run shows progress, and its lens stops it", async () => {
  const lenses = (await workbench.open("slow.prompt")).locator(".codelens-decoration");
  await lenses.getByText("Run", { exact: true }).click();
  await workbench.page.locator(".statusbar").getByText("Asking stand-in").waitFor();
  await lenses.getByText("Stop run").click();
  await workbench.notification("stopped").waitFor();
  await lenses.getByText("Run", { exact: true }).waitFor();
});
