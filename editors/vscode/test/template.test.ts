// A template with a loop and a condition, typed key by key with completion.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { after, before } from "node:test";
import { SCREENSHOTS } from "./support/files";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const EXPECTED = `---
input:
  schema:
    question: string
    tier?(enum): [free, pro]
    docs(array): {title: string, text: string}
---
{{#each docs}}
{{@index}}. {{title}} for {{../question}}
{{/each}}
{{#ifEquals tier "pro"}}Be thorough.{{/ifEquals}}`;
const KEY_MILLISECONDS = 40;
const SUGGESTION_MILLISECONDS = 400;

const workbench = new Workbench({ files: { "rag.prompt": "" } });
const rows = () => workbench.page.locator(".suggest-widget.visible .monaco-list-row .label-name");
const type = (keys: string) => workbench.page.keyboard.type(keys, { delay: KEY_MILLISECONDS });

before(() => workbench.start());
after(() => workbench.stop());

/** Each is typed over the indentation that the editor gave it. */
async function typeLines(...lines: string[]): Promise<void> {
  for (const line of lines) {
    await workbench.page.keyboard.press("Enter");
    await workbench.page.keyboard.press("Shift+Home");
    await type(line);
  }
}

async function expectOffered(labels: string[]): Promise<void> {
  await eventually(async () => assert.deepEqual(await rows().allTextContents(), labels));
}

/** Types, waits until the label leads the list, and takes it. */
async function accept(keys: string, label: string): Promise<void> {
  await type(keys);
  await workbench.page.waitForTimeout(SUGGESTION_MILLISECONDS);
  await eventually(async () => assert.equal((await rows().allTextContents())[0], label));
  await workbench.page.keyboard.press("Tab");
}

workbench.test("a template is typed with completion", async () => {
  const { page } = workbench;
  const editor = await workbench.open("rag.prompt");
  // This waits for the server.
  await eventually(async () => {
    await page.keyboard.press("Control+a");
    await type("{{#");
    await rows().first().waitFor({ timeout: 3000 });
  });
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+a");
  await type("---");
  await typeLines("input:", "  schema:", "    question: ");
  await type("str");
  await page.waitForTimeout(SUGGESTION_MILLISECONDS);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Space");
  await accept("", "string");
  await typeLines("    tier?(enum): [free, pro]", "    docs(array): {title: string, text: string}", "---");
  await page.waitForTimeout(SUGGESTION_MILLISECONDS);

  await accept("\n{{#ea", "each");
  await expectOffered(["docs"]);
  await accept("", "docs");
  await page.keyboard.press("Tab"); // into the block
  await accept("{{@in", "@index");
  await type(". {{");
  await rows().filter({ hasText: "title" }).waitFor();
  await page.screenshot({ path: path.join(SCREENSHOTS, "completion-in-a-loop.png") });
  await accept("tit", "title");
  await accept(" for {{que", "../question");
  await page.keyboard.press("Control+End");

  await accept("\n{{#ifEquals ti", "tier");
  await expectOffered(['"free"', '"pro"']);
  await accept("p", '"pro"');
  await accept("Be thorough.{{/", "ifEquals");
  await eventually(async () => {
    await page.keyboard.press("Control+s");
    assert.equal(readFileSync(path.join(workbench.server.workspace, "rag.prompt"), "utf8"), EXPECTED);
  });

  // A fault that comes and goes shows that the diagnostics are current.
  const squiggles = editor.locator(".squiggly-error, .squiggly-warning, .squiggly-hint");
  await type(" {{nothing}}");
  await squiggles.first().waitFor();
  for (const _ of " {{nothing}}") {
    await page.keyboard.press("Backspace");
  }
  await eventually(async () => assert.equal(await squiggles.count(), 0));
});
