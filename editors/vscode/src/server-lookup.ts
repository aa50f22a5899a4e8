// Chooses the server: the one in the settings, else the bundled one under the first Python that works.
import * as path from "node:path";
import { type Launch, probePython, probeServer } from "./probe";
import { type Surroundings, locateProgram, mayRun, searchFolders } from "./programs";

export interface LookupOptions extends Surroundings {
  serverSetting: string;
  pythonSetting: string;
  extensionFolder: string;
}

export interface Failure {
  /** The setting that named the program, if one did. */
  setting?: string;
  /** A sentence without its full stop. */
  reason: string;
}

export interface Lookup {
  server?: Launch;
  failures: Failure[];
}

interface Candidate {
  kind: "server" | "python";
  name: string;
  setting?: string;
}

// The versioned names find a new Python that is installed beside a system's old `python3`.
const PYTHON_NAMES =
  process.platform === "win32"
    ? ["py", "python", "python3"]
    : ["python3", "python", "python3.15", "python3.14", "python3.13", "python3.12", "python3.11"];

export async function findServer(options: LookupOptions): Promise<Lookup> {
  const failures: Failure[] = [];
  for (const { kind, name, setting } of listCandidates(options)) {
    const programs = locateProgram(name, options);
    if (programs.length === 0 && setting) {
      failures.push({ setting, reason: `${name} was not found` });
    }
    for (const program of programs) {
      try {
        return { server: await tryProgram(kind, program, options), failures };
      } catch (error) {
        failures.push({ setting, reason: `${program} ${(error as Error).message}` });
      }
    }
  }
  return { failures };
}

function listCandidates({ serverSetting, pythonSetting }: LookupOptions): Candidate[] {
  const candidates: Candidate[] = [
    { kind: "server", name: serverSetting, setting: "promptls.server.path" },
    { kind: "python", name: pythonSetting, setting: "promptls.python.path" },
    ...PYTHON_NAMES.map((name) => ({ kind: "python" as const, name })),
  ];
  return candidates.filter(({ name }) => name !== "");
}

async function tryProgram(kind: Candidate["kind"], program: string, options: LookupOptions): Promise<Launch> {
  if (!mayRun(program, options)) {
    throw new Error("is in a workspace that is not trusted");
  }
  // Never the workspace: Windows loads programs and libraries from the working directory.
  const cwd = options.extensionFolder;
  const launch: Launch = { command: program, args: [], options: { cwd, env: environmentFor(options) } };
  if (kind === "python") {
    await probePython(launch);
    launch.args = ["-I", "-S", path.join(options.extensionFolder, "server", "launch_server.py")];
  }
  await probeServer(launch);
  return { ...launch, args: [...launch.args, "serve", "--stdio"] };
}

/** A shim or a `#!/usr/bin/env` line searches PATH again, so it must not find the workspace there. */
function environmentFor(surroundings: Surroundings): NodeJS.ProcessEnv {
  if (surroundings.isTrusted) {
    return process.env;
  }
  const folders = searchFolders(surroundings.searchPath).filter((folder) => mayRun(folder, surroundings));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PYTHON)?PATH$/i.test(name));
  return { ...Object.fromEntries(inherited), PATH: folders.join(path.delimiter) };
}
