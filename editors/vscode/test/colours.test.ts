// The colours on the screen, in the default themes: what changes the output stands out, and text does not.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { eventually } from "./support/waiting";
import { Workbench } from "./support/workbench";

const PROMPT = [
  ...["---", "vars: {x: tea}", "---"],
  "# Heading",
  '{{role "system"}}',
  "Plain true 42 [1, 2] <context> {{other}} `span`",
  "About {{x}}: <dog|cat> $$add(3,4)",
  ...["```", "fenced", "```"],
].join("\n");
const TEXT = ["true", "42", "[1,", "<context>", "{{other}}"];
const SYNTAX = ["{{x}}", "dog", "|", "add", "{{role"];
const MARKDOWN = ["Heading", "span", "fenced"];
const LEAST_DISTANCE = 60; // in sRGB, where black to white is 442

const workbench = new Workbench({ files: { "colours.prompt": PROMPT } });

before(() => workbench.start());
after(() => workbench.stop());

function distance(one: string, other: string): number {
  const [first = [], second = []] = [one, other].map((colour) => colour.match(/\d+/g)?.map(Number) ?? []);
  return Math.hypot(...first.map((value, index) => value - (second[index] ?? 0)));
}

// Each with the name of its file, which shows in a class of the page.
const THEMES = {
  "Light 2026": "2026-light",
  "Dark 2026": "2026-dark",
  "Light Modern": "light_modern",
  "Dark Modern": "dark_modern",
};

for (const [theme, file] of Object.entries(THEMES)) {
  workbench.test(`colours in ${theme}`, async () => {
    const editor = await workbench.open("colours.prompt");
    workbench.server.setMachineSettings({ "workbench.colorTheme": theme });
    await workbench.page.locator(`.monaco-workbench[class*="${file}"]`).waitFor();
    await eventually(async () => {
      const prose = (await workbench.findWord(editor, "Plain")).colour;
      for (const word of [...TEXT, ...SYNTAX, ...MARKDOWN]) {
        const found = distance((await workbench.findWord(editor, word)).colour, prose);
        assert.ok(TEXT.includes(word) ? found === 0 : found >= LEAST_DISTANCE, `${word} is ${found} from prose`);
      }
      const variable = (await workbench.findWord(editor, "{{x}}")).colour;
      for (const word of MARKDOWN) {
        const found = distance((await workbench.findWord(editor, word)).colour, variable);
        assert.ok(found >= LEAST_DISTANCE, `${word} is ${found} from a variable`);
      }
      for (const word of SYNTAX.filter((word) => word !== "{{x}}")) {
        assert.notEqual((await workbench.findWord(editor, word)).colour, variable, word);
      }
    });
  });
}
