// VS Code as a user handles it: with the keyboard, the mouse and what is on the screen.
import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";
import { CodeServer, type Setup } from "./code-server";
import { SCREENSHOTS, requireProgram } from "./files";
import { PATIENCE_MS, eventually } from "./waiting";

export class Workbench {
  readonly server: CodeServer;
  page!: Page;
  private browser: Browser | undefined;

  constructor(setup: Setup) {
    this.server = new CodeServer(setup);
  }

  async start(): Promise<void> {
    const address = await this.server.start();
    this.browser = await chromium.launch({
      executablePath: requireProgram("chromium"),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-lcd-text"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 720 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(address);
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  /** Which editors come back depends on when VS Code last saved its layout, so none stays. */
  async reload(): Promise<void> {
    await this.page.reload();
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    await this.runCommand("View: Close All Editor Groups");
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.server.stop();
  }

  /** A test that leaves a screenshot, and prints the extension's output if it fails. */
  test(name: string, steps: () => Promise<void>): void {
    test(name, async () => {
      try {
        await steps();
      } catch (error) {
        console.error(this.server.readOutput());
        throw error;
      } finally {
        const file = path.join(SCREENSHOTS, `${name.replace(/\W+/g, "-")}.png`);
        await this.page.screenshot({ path: file, animations: "disabled" });
      }
    });
  }

  editor(fileName: string): Locator {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri$="${fileName}"]`);
  }

  /** Opens a file with the cursor at its end. */
  async open(fileName: string): Promise<Locator> {
    await this.page.locator(".explorer-folders-view").getByText(fileName, { exact: true }).dblclick();
    const editor = this.editor(fileName);
    await editor.and(this.page.locator(".focused")).waitFor();
    await this.page.keyboard.press("Control+End");
    return editor;
  }

  async runCommand(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.page.locator(".quick-input-list").getByText(title, { exact: true }).first().click();
  }

  async clickLens(editor: Locator, title: string): Promise<void> {
    await editor.locator(".codelens-decoration").getByText(title, { exact: true }).click();
  }

  async chooseCodeAction(title: RegExp): Promise<void> {
    const { page } = this;
    const rows = page.locator(".action-widget .monaco-list-row").filter({ hasText: title });
    // A diagnostic that arrives meanwhile closes the menu, so it may need opening again.
    await eventually(async () => {
      if (await page.locator(".action-widget").first().isVisible()) {
        await page.keyboard.press("Escape"); // with no menu, it would drop the selection
      }
      await page.keyboard.press("Control+.");
      await rows.first().waitFor({ timeout: 5000 });
    });
    await eventually(async () => {
      if ((await rows.and(page.locator(".focused")).count()) === 0) {
        await page.keyboard.press("ArrowDown");
        assert.fail(`${title} is not selected`);
      }
    });
    await page.keyboard.press("Enter");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  /** The lines on the screen, with their inlay hints. */
  async readText(editor: Locator): Promise<string> {
    const lines = await editor.locator(".view-lines > .view-line").evaluateAll((elements) =>
      elements.sort((a, b) => a.getBoundingClientRect().y - b.getBoundingClientRect().y).map((line) => line.textContent),
    );
    return lines.join("\n").replaceAll("\u00a0", " ");
  }

  async waitForText(editor: Locator, expected: RegExp): Promise<void> {
    await eventually(async () => assert.match(await this.readText(editor), expected));
  }

  /** Where on the screen `word` is, and its colour. It must lie within one token. */
  async findWord(editor: Locator, word: string): Promise<{ x: number; y: number; width: number; colour: string }> {
    const found = await editor.locator(".view-line > span > span").evaluateAll((tokens, word) => {
      const token = tokens.find((token) => token.isConnected && token.textContent?.includes(word));
      if (!token?.firstChild) {
        return undefined;
      }
      const range = document.createRange();
      const start = token.textContent?.indexOf(word) ?? 0;
      range.setStart(token.firstChild, start);
      range.setEnd(token.firstChild, start + word.length);
      const { x, y, width, height } = range.getBoundingClientRect();
      return { x, y: y + height / 2, width, colour: getComputedStyle(token).color };
    }, word);
    assert.ok(found, `"${word}" is not on the screen`);
    return found;
  }
}
