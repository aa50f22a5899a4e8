// The installed extension, feature by feature. Each line has an emoji first, to catch wrong columns.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const workbench = new Workbench({
  files: {
    "mistake.prompt": "😀 Total: ##summ([1,2])",
    "type.prompt": "😀 Say $$factorial(5.0)",
    "hover.prompt": "😀😀😀😀 ##square_root(9)",
    "completion.prompt": "😀 Total: ",
    "prose.prompt": "😀 Pick a choice :) or 1] choose.\n",
    "snippet.prompt": "😀 ",
    "comment.prompt": "  😀 indented",
    "colours.prompt": "😀 Plain <dog|cat> [3] $$add(3,4)",
    "matrix.prompt": "😀 The <dog|cat>",
    "pets.prompt": "😀 A <dog|cat>",
  },
});

before(() => workbench.start());
after(() => workbench.stop());

workbench.test("a diagnostic underlines the mistake, and a quick fix mends it", async () => {
  const editor = await workbench.open("mistake.prompt");
  const squiggle = editor.locator(".squiggly-error");
  await eventually(async () => {
    const word = await workbench.findWord(editor, "summ");
    const box = await squiggle.boundingBox();
    assert.ok(box && Math.abs(box.x + box.width - word.x - word.width) < 3, "the underline ends with the name");
  });
  for (const _ of "m([1,2])") {
    await workbench.page.keyboard.press("ArrowLeft");
  }
  await workbench.chooseCodeAction(/sum\b/);
  await workbench.waitForText(editor, /😀 Total: ##sum\(/);
  await squiggle.waitFor({ state: "detached" });
});

workbench.test("a quick fix mends a type", async () => {
  const editor = await workbench.open("type.prompt");
  const squiggle = editor.locator(".squiggly-error");
  await squiggle.waitFor();
  for (const _ of "0)") {
    await workbench.page.keyboard.press("ArrowLeft");
  }
  await workbench.chooseCodeAction(/Change to/);
  await workbench.waitForText(editor, /😀 Say \$\$factorial\((\w+:\s*)?5\)/);
  await squiggle.waitFor({ state: "detached" });
});

workbench.test("hover describes a function", async () => {
  const editor = await workbench.open("hover.prompt");
  await eventually(async () => {
    const { x, y } = await workbench.findWord(editor, "square_root");
    await workbench.page.mouse.move(0, 0);
    await workbench.page.mouse.move(x + 4, y);
    await editor.locator(".monaco-hover").filter({ hasText: /square root/i }).waitFor({ timeout: 5000 });
  });
});

workbench.test("completion offers functions after a sigil", async () => {
  const editor = await workbench.open("completion.prompt");
  await workbench.page.keyboard.type("##multipl");
  await editor.locator(".suggest-widget .focused").filter({ hasText: "multiplication" }).waitFor();
  await workbench.page.keyboard.press("Tab");
  await workbench.waitForText(editor, /😀 Total: ##multiplication\(/);
});

workbench.test("prose gets no suggestions, closing brackets or red brackets", async () => {
  const editor = await workbench.open("prose.prompt");
  await workbench.page.keyboard.type(`(it's "a <b {c cho`);
  // On a busy machine, a request that the typing began may end late, and close the list.
  await eventually(async () => {
    await workbench.page.keyboard.press("Control+Space");
    await editor.locator(".suggest-widget").getByText("No suggestions.").waitFor({ timeout: 5000 });
  });
  await workbench.waitForText(editor, /\n\(it's "a <b \{c cho$/);
  assert.equal(await editor.locator(".unexpected-closing-bracket").count(), 0);
});

workbench.test("a snippet is inserted from the list", async () => {
  const editor = await workbench.open("snippet.prompt");
  await workbench.runCommand("Snippets: Insert Snippet");
  await workbench.page.locator(".quick-input-list").getByText("One variant for each alternative").click();
  await workbench.waitForText(editor, /^😀 <first\|second>$/);
});

workbench.test("a comment starts at the line's edge", async () => {
  const editor = await workbench.open("comment.prompt");
  await workbench.page.keyboard.press("Control+/");
  await workbench.waitForText(editor, /^%% +😀 indented$/);
});

workbench.test("a choice looks unlike prose or a list, and a call shows its value", async () => {
  const editor = await workbench.open("colours.prompt");
  const colourOf = async (word: string) => (await workbench.findWord(editor, word)).colour;
  await eventually(async () => assert.notEqual(await colourOf("dog"), await colourOf("Plain")));
  await eventually(async () => assert.notEqual(await colourOf("["), await colourOf("<")));
  await workbench.waitForText(editor, /\).*= 7/);
});

workbench.test("the lens expands a matrix", async () => {
  const editor = await workbench.open("matrix.prompt");
  await editor.locator(".codelens-decoration").getByText("2 variants").waitFor();
  await editor.locator(".codelens-decoration").getByText("Expand").click();
  await workbench.waitForText(editor, /😀 The dog\n[^]*😀 The cat/);
  await editor.locator(".codelens-decoration").getByText("2 variants").waitFor({ state: "detached" });
});

workbench.test("the preview opens beside the source and follows an edit", async () => {
  const editor = await workbench.open("pets.prompt");
  const preview = workbench.editor("pets.preview");
  await editor.locator(".codelens-decoration").getByText("Preview").click();
  await workbench.waitForText(preview, /2 variants[^]*😀 A dog[^]*😀 A cat/);
  await workbench.page.keyboard.type("[ barks]");
  await workbench.waitForText(preview, /4 variants[^]*😀 A dog barks/);
  await workbench.waitForText(editor, /^😀 A <dog\|cat>\[ barks\]$/);
});

async function expectLivePreview(word: string): Promise<void> {
  await workbench.open("pets.prompt");
  await workbench.page.keyboard.type(` ${word}`);
  await workbench.waitForText(workbench.editor("pets.preview"), new RegExp(word));
  await workbench.page.keyboard.press("Control+s");
  await workbench.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  assert.equal(await workbench.page.locator(".editor-group-container").count(), 2);
}

workbench.test("the preview follows its file after a restart", async () => {
  await workbench.runCommand("promptls: Restart Server");
  await eventually(() => assert.equal(workbench.server.readOutput().match(/Starting /g)?.length, 2));
  await expectLivePreview("twice");
});

workbench.test("the preview follows a file whose tab was closed and opened again", async () => {
  await workbench.runCommand("View: Close Editor");
  await workbench.editor("pets.prompt").waitFor({ state: "detached" });
  await expectLivePreview("again");
});

workbench.test("the preview comes back after a reload", async () => {
  await Promise.all([workbench.page.waitForEvent("load"), workbench.runCommand("Developer: Reload Window")]);
  await workbench.waitForText(workbench.editor("pets.preview"), /again/);
  await expectLivePreview("today");
});

workbench.test("the title button opens a preview", async () => {
  await workbench.open("matrix.prompt");
  await workbench.page.locator(".editor-actions").getByLabel(/Preview Variants/).click();
  await workbench.waitForText(workbench.editor("matrix.preview"), /😀 The/);
});

workbench.test("a changed setting reaches the server", async () => {
  const editor = await workbench.open("pets.prompt");
  const lens = editor.locator(".codelens-decoration").getByText("Preview");
  await lens.waitFor();
  workbench.server.setMachineSettings({ "promptls.codeLens.enable": false });
  await lens.waitFor({ state: "detached" });
});

test("the session logged no error", () => {
  assert.doesNotMatch(workbench.server.readOutput(), /\[error\]/);
});
