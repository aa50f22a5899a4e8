// Whole files, typed key by key. What is saved must be what was typed, however late the server answers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { REPOSITORY } from "./support/files";
import { type Typist, atBothSpeeds } from "./support/typist";
import { eventually } from "./support/waiting";

const TEXTS = {
  tickets: readFileSync(path.join(REPOSITORY, "examples", "tickets", "route.prompt"), "utf8").trimEnd(),
  lists: "---\nexpect: int\nvars:\n  language:\n    - JavaScript\n    - Java\n    - 'C'\n---\nUse {{language}}.",
  calls: '##division(##sum([2,3]), ##length([<1|2>]))\n$$reverse_string("a (b)")\n@@avg(@list)',
  named: '##round(x=1.5) ##f(a="b", c={"d": [1, null]})',
  prose: "$$\nRun make &&\n##Tone\nSee {{\nSteps:\nThe end [\n] (\n) .\n<b>bold</b> and/or \"so\"",
  block: "---\nvars:\n  page: |\n    Above\n---\n{{page}}",
};
const WITH_TOOLS = "---\nfunctions: tools.json\n---\n";
const allRequired = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const TOOLS = [
  { name: "calendar", parameters: allRequired({ title: { type: "string" }, priority: { type: "integer" } }) },
  { name: "paint", parameters: allRequired({ colour: { enum: ["blue", "red"] }, finish: { enum: ["gloss", "matt"] } }) },
  { name: "filter", parameters: allRequired({ by: allRequired({ days: { type: "array", items: { enum: ["mon", "tue"] } } }) }) },
];
const TEMPLATE = `---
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

const FILES = {
  ...Object.fromEntries(Object.keys(TEXTS).map((name) => [`${name}.prompt`, ""])),
  "close.prompt": "---\nvars:\n  x: [a, b]",
  "enum.prompt": WITH_TOOLS,
  "folder.prompt": "",
  "placeholder.prompt": "---\nvars: {primes: [[2, 3]]}\n---\n",
  "rule.prompt": "---\nvars:\n  page: |\n    Above\n---\n{{page}}",
  "tab.prompt": WITH_TOOLS,
  "tables/rows.csv": "question\nWhy?\n",
  "template.prompt": "",
  "tools.json": JSON.stringify(TOOLS),
  "wrap.prompt": "Be very brief",
};

atBothSpeeds(FILES, (typist) => {
  const { workbench } = typist;

  for (const [name, text] of Object.entries(TEXTS)) {
    typist.test(`typing is left alone: ${name}`, `${name}.prompt`, async () => {
      await typeLines(typist, text);
      await typist.expectSaved(text);
    });
  }

  typist.test("Enter right after the closing rule starts a body without an indent", "close.prompt", async () => {
    await typist.type("\n---\nOne\nTwo {{x}}", 0);
    await typist.expectSaved("---\nvars:\n  x: [a, b]\n---\nOne\nTwo {{x}}");
  });

  typist.test("a rule inside a block of text keeps its indentation", "rule.prompt", async () => {
    await typist.press("ArrowUp", "ArrowUp", "End", "Enter");
    await typist.type("---");
    await typist.pause();
    await typist.expectSaved("---\nvars:\n  page: |\n    Above\n    ---\n---\n{{page}}");
  });

  typist.test("Tab goes to the next argument, and after a word it is no snippet", "tab.prompt", async () => {
    for (const title of ['"Tea"', "<a|b>", "tea"]) {
      await typist.accept("##cal", "calendar");
      await typist.type(title);
      await typist.pause();
      await typist.press("Tab");
      await typist.type("7");
      await typist.press("End", "Enter");
    }
    await typist.type("Your choice");
    await typist.press("Tab");
    const calls = ['"Tea"', "<a|b>", "tea"].map((title) => `##calendar(title=${title}, priority=7)\n`);
    await typist.expectSaved(`${WITH_TOOLS}${calls.join("")}Your choice `);
  });

  typist.test("lists open after a tool, on a Tab to an enum, and after a bracket", "enum.prompt", async () => {
    await typist.accept("##pai", "paint");
    await workbench.page.locator(".parameter-hints-widget .parameter.active").filter({ hasText: "colour" }).waitFor();
    await typist.accept("", '"blue"');
    await typist.press("Tab");
    await typist.expectOffered(['"gloss"', '"matt"']);
    await typist.accept("m", '"matt"');
    await typist.press("End", "Enter");

    await typist.accept("##filt", "filter");
    await typist.pause();
    await typist.press("Control+Space");
    await typist.accept("", "{");
    await typist.accept("", '"days"');
    await typist.accept("[", '"mon"');
    await typist.type("]");
    await typist.expectSaved(`${WITH_TOOLS}##paint(colour="blue", finish="matt")\n##filter(by={"days":["mon"]})`);
  });

  typist.test("lists open after a key and after a folder", "folder.prompt", async () => {
    await typist.accept("---\ncase", "cases");
    await typist.accept("", "tables/");
    await typist.accept("", "rows.csv");
    await typist.expectSaved("---\ncases: tables/rows.csv");
  });

  typist.test("typing replaces a placeholder, and completion can too", "placeholder.prompt", async () => {
    for (const argument of ["[3,1,2]", "<[1]|[2]>", undefined]) {
      await typist.accept("$$ascending_s", "ascending_sort");
      await workbench.page.locator(".parameter-hints-widget .parameter.active").filter({ hasText: "values" }).waitFor();
      if (argument) {
        await typist.type(argument);
      } else {
        await typist.press("Control+Space");
        await typist.suggestions.filter({ hasText: "{{primes}}" }).click();
      }
      await typist.press("End", "Escape", "Enter");
    }
    const calls = ["[3,1,2]", "<[1]|[2]>", "{{primes}}"].map((each) => `$$ascending_sort(${each})\n`);
    await typist.expectSaved(`---\nvars: {primes: [[2, 3]]}\n---\n${calls.join("")}`);
  });

  typist.test("a new choice is ready for its next alternative, and an optional takes a space", "wrap.prompt", async (editor) => {
    await typist.press("Control+Shift+ArrowLeft");
    await workbench.chooseCodeAction(/Make the selection a choice/);
    await workbench.waitForText(editor, /<brief\|>/);
    await typist.type("long");
    await typist.press("Home", "Control+ArrowRight", "ArrowRight", "Control+Shift+ArrowRight");
    await workbench.chooseCodeAction(/Make the selection optional/);
    await typist.expectSaved("Be[ very] <brief|long>");
  });

  typist.test("a template is typed with completion", "template.prompt", async (editor) => {
    await typist.type("---");
    await typist.typeIndented("input:", "  schema:", "    question: str");
    await typist.accept("", "string");
    await typist.type("\ntier?(enum): [free, pro]\ndocs(array): {title: string, text: string}\n---");
    await workbench.waitForText(editor, /\n---$/);
    await typist.accept("\n{{#ea", "each");
    await typist.expectOffered(["docs"]);
    await typist.press("Tab", "Tab"); // takes it, and goes into the block
    await typist.accept("{{@in", "@index");
    await typist.accept(". {{tit", "title");
    await typist.accept(" for {{que", "../question");
    await typist.press("Control+End");

    await typist.accept("\n{{#ifEquals ti", "tier");
    await typist.expectOffered(['"free"', '"pro"']);
    await typist.accept("p", '"pro"');
    await typist.accept("Be thorough.{{/", "ifEquals");
    await typist.expectSaved(TEMPLATE);

    // A fault that comes and goes shows that the diagnostics are current.
    const squiggles = editor.locator(".squiggly-error, .squiggly-warning, .squiggly-hint");
    await typist.type(" {{nothing}}");
    await squiggles.first().waitFor();
    await typist.press(...Array<string>(" {{nothing}}".length).fill("Backspace"));
    await eventually(async () => assert.equal(await squiggles.count(), 0));
  });
});

/** As a person would, it types only the indentation that the editor has not given, and never outdents a `---`. */
async function typeLines(typist: Typist, text: string): Promise<void> {
  let given = 0;
  for (const [number, line] of text.split("\n").entries()) {
    if (number > 0) {
      await typist.pause();
      await typist.press("Enter");
    }
    const wanted = line.length - line.trimStart().length;
    for (; given > wanted && line !== "---"; given -= 2) {
      await typist.press("Backspace");
    }
    await typist.type(line.slice(Math.min(given, wanted)));
    given = text.startsWith("---") && /:( \|)?$/.test(line) ? wanted + 2 : wanted;
  }
}
