// Asks a program for its version. Starting it blindly would tell the user only "crashed 5 times".
import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const OLDEST_PYTHON = "3.11";
const TIMEOUT_SECONDS = 30;

export interface Launch {
  command: string;
  args: string[];
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** Throws an error that says why, unless `launch` runs promptls. */
export async function probeServer(launch: Launch): Promise<void> {
  const version = await askVersion(launch);
  if (!/^promptls \d/m.test(version)) {
    throw new Error(`is not promptls (--version gave "${lastLine(version)}")`);
  }
}

/** Throws an error that says why, unless `launch` runs a Python that is new enough. */
export async function probePython(launch: Launch): Promise<void> {
  const answer = await askVersion(launch);
  const version = /^Python (\d+\.\d+(?:\.\d+)?)/m.exec(answer)?.[1];
  if (version === undefined) {
    throw new Error(`is not Python (--version gave "${lastLine(answer)}")`);
  }
  if (version.localeCompare(OLDEST_PYTHON, "en", { numeric: true }) < 0) {
    throw new Error(`is Python ${version}, which is too old`);
  }
}

async function askVersion({ command, args, options }: Launch): Promise<string> {
  try {
    const limits = { timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL", windowsHide: true } as const;
    const { stdout, stderr } = await promisify(execFile)(command, [...args, "--version"], { ...options, ...limits });
    return `${stderr}\n${stdout}`; // Python 2 answers on stderr
  } catch (error) {
    const { killed, stderr, code, signal } = error as Partial<Record<string, string>>;
    const detail = killed ? `no answer in ${TIMEOUT_SECONDS} seconds` : lastLine(stderr ?? "");
    throw new Error(`failed to run (${detail || `ended with ${code ?? signal}`})`);
  }
}

function lastLine(text: string): string {
  return (text.trim().split(/\r?\n/).at(-1) ?? "").slice(0, 200);
}
