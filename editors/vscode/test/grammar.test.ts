// The TextMate grammar, run by VS Code's own tokenizer. Of what is text, it colours only Markdown's headings and code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { OnigScanner, OnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, Registry } from "vscode-textmate";
import { EXTENSION } from "./support/files";

const YAML_STAND_IN = { scopeName: "source.yaml", patterns: [{ name: "string.yaml", begin: '"', end: '"' }] };
const promptGrammar = JSON.parse(readFileSync(path.join(EXTENSION, "language/prompt.tmLanguage.json"), "utf8"));

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: async (scope) => (scope === "source.yaml" ? YAML_STAND_IN : promptGrammar),
});

async function colouredPieces(source: string): Promise<string[]> {
  const grammar = await registry.loadGrammar("text.promptdsl");
  assert.ok(grammar);
  let state = INITIAL;
  return source.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.some((scope) => !/^(text|meta)\./.test(scope)))
      .map(({ startIndex, endIndex }) => line.slice(startIndex, endIndex));
  });
}

const CASES: [source: string, coloured: string[]][] = [
  ["😀 ##sum([1]) and $$add(1,2)", ["##", "sum", "$$", "add"]],
  ["%% note\n===\n 50%% off\n====", ["%% note", "==="]],
  ["<context> [1, 2] a | b <|im_end|> {{undeclared}}", []],
  ["{{#each docs}} \\{{#if a}} {{#custom a}} {{#if (eq a b)}}", ["{{#each"]],
  ["{{!-- }}\n--}} text {{!a}} \\{{! b }}", ["{{!", "-- }}", "--}}", "{{!", "a", "}}"]],
  ["## Heading\n##Tone", ["## Heading"]],
  ["a && b, $$f(x)$$, me@@home(1), \\##sum([1])", []],
  ["`##sum([1])` and ``a ` ##sum([1])``", ["`##sum([1])`", "``a ` ##sum([1])``"]],
  ["````\n```\n%% code\n````\n~~~\n===\n~~~\n%% note", ["````", "```", "%% code", "````", "~~~", "===", "~~~", "%% note"]],
  ['---\nmodel: "unclosed\n---\n"prose"\n%% note', ["---", '"', "unclosed", "---", "%% note"]],
  ['---\n---\n"prose"\n---', ["---", "---"]],
  ['# Terms\n\n---\nmodel: "m"\n---\n# A\n---\na: "prose"\n%% note', ["# Terms", '"', "m", '"', "# A", "%% note"]],
  ['# Title\n\n---\nNote: "prose"\n---\na: "prose"\n%% note', ["# Title", "%% note"]],
  ['\n```\n---\n```\n---\na: "prose"', ["```", "---", "```"]],
  ['Prose\n---\n"prose"\n---', []],
];

for (const [source, coloured] of CASES) {
  test(`colours of ${JSON.stringify(source)}`, async () => assert.deepEqual(await colouredPieces(source), coloured));
}
