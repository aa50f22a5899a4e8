// The bundled server must run on machines unlike the one that built it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { EXTENSION, REPOSITORY } from "./support/files";

const stage = path.join(EXTENSION, "build/extension");
const files = readdirSync(stage, { recursive: true, encoding: "utf8" })
  .map((name) => path.join(stage, name))
  .filter((file) => statSync(file).isFile());

test("the extension holds no compiled file", () => {
  assert.deepEqual(files.filter((file) => /\.(so|pyd|pyc|dll|dylib|node)$/.test(file)), []);
});

test("the extension does not name the folder it was built in", () => {
  assert.deepEqual(files.filter((file) => readFileSync(file, "utf8").includes(`file://${REPOSITORY}`)), []);
});
