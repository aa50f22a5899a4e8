// A code-server with the real .vsix installed, and with its own home, settings and PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import * as path from "node:path";
import { PYTHON, REPOSITORY, makeTemporaryFolder, requireProgram, write, writeScript } from "./files";
import { eventually } from "./waiting";

export interface Setup {
  files: Record<string, string>;
  settings?: Record<string, unknown>;
  withoutPython?: boolean;
  untrusted?: boolean;
  /** The bundled server answers 300 ms late, as on a busy machine. */
  delayed?: boolean;
}

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  readonly root = makeTemporaryFolder();
  readonly workspace = path.join(this.root, "prompts");
  /** With the workspace's `bin`, all of the editor's PATH, so that a test decides which Pythons exist. */
  readonly bin = path.join(this.root, "bin");
  readonly data = path.join(this.root, "data");
  private readonly program = requireProgram("code-server");
  private stopProcess = async (): Promise<void> => {};

  constructor(private readonly setup: Setup) {
    for (const [name, text] of Object.entries(setup.files)) {
      write(path.join(this.workspace, name), text);
    }
    write(path.join(this.data, "User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...setup.settings }));
    this.setMachineSettings({});
    this.linkPrograms();
  }

  /** Returns the workspace's address. */
  async start(): Promise<string> {
    const folders = ["--user-data-dir", this.data, "--extensions-dir", path.join(this.root, "extensions")];
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("PIP_"))),
      HOME: this.root,
      PATH: [path.join(this.workspace, "bin"), this.bin].join(path.delimiter),
      EXTENSIONS_GALLERY: "{}",
      VSCODE_CLI: "1", // or else a login shell's PATH replaces ours
    };
    const vsix = path.join(REPOSITORY, "dist/promptls.vsix");
    execFileSync(this.program, [...folders, "--install-extension", vsix], { env, stdio: "pipe" });

    const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
    const trust = this.setup.untrusted ? [] : ["--disable-workspace-trust"];
    const child = spawn(this.program, [...folders, ...flags.split(" "), ...trust], { env, detached: true });
    const exited = once(child, "exit");
    this.stopProcess = async () => {
      if (child.pid !== undefined && child.exitCode === null) {
        process.kill(-child.pid, "SIGKILL"); // its whole group, which holds the language server too
        await exited;
      }
    };
    process.once("SIGINT", () => void this.stop().finally(() => process.exit(130)));

    let log = "";
    child.stdout.on("data", (chunk) => (log += chunk));
    child.stderr.on("data", (chunk) => (log += chunk));
    return eventually(() => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec(log)?.[1];
      assert.ok(address, `code-server did not start:\n${log}`);
      return `${address}?folder=${encodeURIComponent(this.workspace)}`;
    });
  }

  async stop(): Promise<void> {
    await this.stopProcess();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  setMachineSettings(settings: Record<string, unknown>): void {
    write(path.join(this.data, "Machine/settings.json"), JSON.stringify(settings));
  }

  /** What the extension has written to its output channel. */
  readOutput(): string {
    const logs = path.join(this.data, "logs");
    return readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith("promptls.log"))
      .map((name) => readFileSync(path.join(logs, name), "utf8"))
      .join("");
  }

  private linkPrograms(): void {
    mkdirSync(this.bin);
    // conda-forge's launcher is a shell script that needs these, and the Node that lies beside it.
    const searchPath = [path.dirname(this.program), process.env.PATH].join(path.delimiter);
    for (const name of ["node", "dirname", "readlink", "uname"]) {
      symlinkSync(requireProgram(name, searchPath), path.join(this.bin, name));
    }
    if (this.setup.delayed) {
      const proxy = path.join(REPOSITORY, "tests/lsp/delaying_proxy.py");
      writeScript(path.join(this.bin, "python3"), `exec "${PYTHON}" -I "${proxy}" "${PYTHON}" "$@"`);
    } else if (!this.setup.withoutPython) {
      symlinkSync(PYTHON, path.join(this.bin, "python3"));
    }
  }
}
