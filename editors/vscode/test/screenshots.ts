// Takes the README's picture, docs/images/vscode.png, and its twin in a light theme to look at.
import * as path from "node:path";
import { REPOSITORY, SCREENSHOTS } from "./support/files";
import { Workbench } from "./support/workbench";

const PROMPT = `---
vars:
  price: [12, 17]
expect: int
answer: $$multiplication({{price}},3)
---
%% Does the role, or a nudge, change the answer?
You are a <teacher|cashier>.
Example: 2 pens at $4 cost $$multiplication(2,4).
What do 3 books at \${{price}} cost?[ Think step by step.]
===
To total a bill, call @@summ(@list).`;

async function photograph(theme: string, file: string): Promise<void> {
  const workbench = new Workbench({
    files: { "shop.prompt": PROMPT },
    settings: {
      "workbench.colorTheme": theme,
      "breadcrumbs.enabled": false,
      "editor.stickyScroll.enabled": false,
      "editor.matchBrackets": "never",
      "editor.scrollBeyondLastLine": false,
    },
  });
  try {
    await workbench.start();
    const { page } = workbench;
    await page.setViewportSize({ width: 1340, height: 720 });
    const editor = await workbench.open("shop.prompt");
    await workbench.runCommand("View: Toggle Primary Side Bar Visibility");
    await editor.locator(".codelens-decoration").getByText("Preview").first().click();
    await workbench.waitForText(workbench.editor("shop.preview"), /── /);
    await workbench.waitForText(editor, /= 8/);
    await page.keyboard.press("F8");
    await editor.locator(".marker-widget").waitFor();
    await page.mouse.move(0, 0);
    const area = await page.locator(".part.editor").boundingBox();
    await page.screenshot({ path: file, clip: area ? { ...area, height: 396 } : undefined, animations: "disabled" });
  } finally {
    await workbench.stop();
  }
}

async function main(): Promise<void> {
  await photograph("Dark Modern", path.join(REPOSITORY, "docs/images/vscode.png"));
  await photograph("Light Modern", path.join(SCREENSHOTS, "light.png"));
}

void main();
