// Types as a person does, and runs the typing tests with a quick server and with a slow one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, describe } from "node:test";
import type { Locator } from "playwright-core";
import { eventually } from "./waiting";
import { Workbench } from "./workbench";

const KEY_MILLISECONDS = 40;
const PAUSE_MILLISECONDS = 500; // longer than the slow server takes

export function atBothSpeeds(files: Record<string, string>, define: (typist: Typist) => void): void {
  for (const [speed, delayed] of Object.entries({ "quick server": false, "slow server": true })) {
    describe(speed, () => {
      const typist = new Typist(new Workbench({ files: { ...files, "first.prompt": "<a|b>" }, delayed }), speed);
      before(async () => {
        await typist.workbench.start();
        const editor = await typist.workbench.open("first.prompt");
        await editor.locator(".codelens-decoration").getByText("2 variants").waitFor(); // the server runs
      });
      after(() => typist.workbench.stop());
      define(typist);
    });
  }
}

export class Typist {
  private fileName = "";

  constructor(
    readonly workbench: Workbench,
    private readonly speed: string,
  ) {}

  /** A test that starts at the end of a file. */
  test(name: string, fileName: string, steps: (editor: Locator) => Promise<void>): void {
    this.workbench.test(`${name} (${this.speed})`, async () => {
      this.fileName = fileName;
      await steps(await this.workbench.open(fileName));
    });
  }

  async type(text: string, delay = KEY_MILLISECONDS): Promise<void> {
    await this.workbench.page.keyboard.type(text, { delay });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.workbench.page.keyboard.press(key);
    }
  }

  /** Each on a new line, over the indentation that VS Code gives only once it has coloured the lines above. */
  async typeIndented(...lines: string[]): Promise<void> {
    for (const line of lines) {
      await this.press("Enter", "Shift+Home");
      await this.type(line);
    }
  }

  /** As a person does. It gives a list that must not open the time to do so. */
  async pause(): Promise<void> {
    await this.workbench.page.waitForTimeout(PAUSE_MILLISECONDS);
  }

  get suggestions(): Locator {
    return this.workbench.page.locator(".suggest-widget.visible .monaco-list-row .label-name");
  }

  async expectOffered(labels: string[]): Promise<void> {
    await eventually(async () => assert.deepEqual(await this.suggestions.allTextContents(), labels));
  }

  /** Types, waits until the label is selected in a list that opened by itself, and takes it. */
  async accept(keys: string, label: string): Promise<void> {
    await this.type(keys);
    const selected = this.workbench.page.locator(".suggest-widget.visible .monaco-list-row.focused .label-name");
    await eventually(async () => assert.deepEqual(await selected.allTextContents(), [label]));
    await this.press("Tab");
  }

  async expectSaved(expected: string): Promise<void> {
    await eventually(async () => {
      await this.press("Control+s");
      assert.equal(readFileSync(path.join(this.workbench.server.workspace, this.fileName), "utf8"), expected);
    });
  }
}
