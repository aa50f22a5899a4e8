// A stand-in for a model's endpoint, which the user's settings name.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { after, before } from "node:test";
import { PYTHON, REPOSITORY, VIRTUALENV_PYTHON, write } from "./files";
import type { Workbench } from "./workbench";

/** Starts both before the file's tests, and stops them afterwards. */
export function useWithStandIn(workbench: Workbench): void {
  const endpoint = spawn(PYTHON, [path.join(REPOSITORY, "tests/stand_in.py")]);
  before(async () => {
    const url = String(await once(endpoint.stdout, "data")).trim();
    write(path.join(workbench.server.root, ".config/promptls/settings.toml"), `base_url = "${url}"\nmodel = "stand-in"`);
    // This Python has the `openai` package.
    workbench.server.setMachineSettings({ "promptls.python.path": VIRTUALENV_PYTHON });
    await workbench.start();
  });
  after(async () => {
    endpoint.kill();
    await workbench.stop();
  });
}
