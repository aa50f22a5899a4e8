// The folders and programs that the tests use.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { locateProgram } from "../../src/programs";

// The tests run from build/test.
export const EXTENSION = path.resolve(__dirname, "../..");
export const REPOSITORY = path.resolve(EXTENSION, "../..");
export const SCREENSHOTS = path.join(EXTENSION, "build/screenshots");

const VIRTUALENV_BIN = process.env.PROMPTLS_TEST_BIN ?? path.join(REPOSITORY, ".venv/bin");
export const VIRTUALENV_PYTHON = path.join(VIRTUALENV_BIN, "python");
export const PYTHON = realpathSync(VIRTUALENV_PYTHON);
export const INSTALLED_SERVER = path.join(VIRTUALENV_BIN, "promptls");

export function makeTemporaryFolder(): string {
  return realpathSync(mkdtempSync(path.join(tmpdir(), "promptls-")));
}

export function write(file: string, text: string, mode = 0o644): string {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
  return file;
}

export function writeScript(file: string, commands: string): string {
  return write(file, `#!/bin/sh\n${commands}\n`, 0o755);
}

export function requireProgram(name: string, searchPath = process.env.PATH ?? ""): string {
  const [program] = locateProgram(name, { searchPath, workspaceFolders: [], isTrusted: true });
  if (program === undefined) {
    throw new Error(`The VS Code tests need ${name} on PATH: see docs/vscode.md.`);
  }
  return program;
}
