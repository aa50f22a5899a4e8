// Blocks and schema fields. The input `title` and the field `title` are two names.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const TEMPLATE = [
  ...["---", "input:", "  schema:", "    title: string", "    docs(array):"],
  ...["      title: string, The heading of a page", "---"],
  '{{role "system"}}',
  "Plain text on {{title}}.[ Cite by number.] {{! aside }}",
  "{{#each docs as |doc|}}",
  "😀 {{@index}}. {{doc.title}} of {{../title}}",
  "{{else}}",
  "Nothing. {{#custom x}}stays text{{/custom}}",
  "{{/each}}",
].join("\n");

const workbench = new Workbench({ files: { "loop.prompt": TEMPLATE } });

before(() => workbench.start());
after(() => workbench.stop());

async function goTo(line: number, column: number): Promise<void> {
  await workbench.page.keyboard.press("Control+g");
  await workbench.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
  await workbench.page.keyboard.press("Enter");
  await workbench.page.locator(".statusbar").getByText(`Ln ${line},`).waitFor();
}

const goToTheField = () => goTo(11, 24);

for (const [theme, file] of Object.entries({ "Light Modern": "light_modern", "Dark Modern": "dark_modern" })) {
  workbench.test(`a loop in ${theme}`, async () => {
    const editor = await workbench.open("loop.prompt");
    workbench.server.setMachineSettings({ "workbench.colorTheme": theme });
    await workbench.page.locator(`.monaco-workbench[class*="${file}"]`).waitFor();
    const colourOf = async (word: string) => (await workbench.findWord(editor, word)).colour;
    await eventually(async () => {
      const prose = await colourOf("Plain");
      for (const word of ["#each", "else", "/each", "doc.title", "aside"]) {
        assert.notEqual(await colourOf(word), prose, word);
      }
      assert.equal(await colourOf("#custom"), prose);
    });
  });
}

workbench.test("hover and definition know a nested field", async () => {
  const editor = await workbench.open("loop.prompt");
  await goToTheField();
  await workbench.runCommand("Show or Focus Hover");
  await editor.locator(".monaco-hover").filter({ hasText: /title: string[^]*The heading of a page/ }).waitFor();
  await workbench.page.keyboard.press("Escape");
  await workbench.page.keyboard.press("F12");
  await workbench.page.locator(".statusbar").getByText("Ln 6, Col 7").waitFor();
});

workbench.test("a tag highlights its partners, and its branch folds", async () => {
  const editor = await workbench.open("loop.prompt");
  await goTo(10, 5);
  await workbench.page.keyboard.press("ArrowRight");
  await eventually(async () => assert.equal(await editor.locator(".wordHighlightText").count(), 3));
  await workbench.page.keyboard.press("Control+Shift+BracketLeft");
  await workbench.waitForText(editor, /\|doc\|\}\}.*\n\{\{else\}\}/);
  await workbench.runCommand("Unfold All");
});

workbench.test("rename changes a nested field, and not the input of that name", async () => {
  const editor = await workbench.open("loop.prompt");
  await goToTheField();
  await workbench.page.keyboard.press("F2");
  await editor.locator(".rename-box input").fill("heading");
  await workbench.page.keyboard.press("Enter");
  await workbench.waitForText(editor, / title: string\n[^]* heading: string, [^]*\{\{doc\.heading\}\} of \{\{\.\.\/title\}\}/);
});
