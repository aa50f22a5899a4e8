// The Coverage lens of the bundled server, against the stand-in for a model's endpoint.
import assert from "node:assert/strict";
import { useWithStandIn } from "./support/stand-in";
import { Workbench } from "./support/workbench";

const workbench = new Workbench({
  files: {
    "sums.csv": "id,level\na,easy\nb,easy\nc,easy\nd,easy\ne,hard\nf,hard\ng,hard\nh,hard\n",
    "sum.prompt": `---
cases: sums.csv
expect: int
answer: 7
---
You are a teacher.
😀 Be kind.
Speak in riddles.
Sum {{id}} is {{level}}.`,
  },
});
useWithStandIn(workbench);

workbench.test("after Coverage, each line shows its finding, and the page opens in a panel", async () => {
  const editor = await workbench.open("sum.prompt");
  await workbench.clickLens(editor, "Coverage");
  await workbench.waitForText(editor, /teacher\..{1,2}needed by \d cases/);
  await workbench.waitForText(editor, /unneeded: delete it, or add a case for it/);
  await editor.locator(".squiggly-warning").waitFor();
  const faded = editor.locator(".squiggly-inline-unnecessary");
  assert.match((await faded.allInnerTexts()).join(""), /Be.kind/);
  const { x, y } = await workbench.findWord(editor, "teacher");
  await workbench.page.mouse.move(x + 5, y, { steps: 3 });
  await workbench.page.locator(".monaco-hover").getByText(/On stand-in: needed by/).waitFor();
  await workbench.notification("1 harmful").getByRole("button", { name: "Open coverage" }).click();
  const page = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.getByText("Speak in riddles.").first().waitFor();
});

workbench.test("the findings survive a reload, and trimming makes them old", async () => {
  await workbench.reload();
  const editor = await workbench.open("sum.prompt");
  await workbench.waitForText(editor, /riddles\..{1,2}breaks 4 cases/);
  await workbench.chooseCodeAction(/Trim the prompt by 2 units/);
  await workbench.waitForText(editor, /teacher\..{1,2}old: needed by \d cases.?\nSum/);
});
