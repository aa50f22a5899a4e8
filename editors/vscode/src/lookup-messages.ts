// Tells the user which programs were passed over, and why.
import * as vscode from "vscode";
import { OLDEST_PYTHON } from "./probe";
import type { Failure, Lookup } from "./server-lookup";

export function reportLookup({ server, failures }: Lookup, output: vscode.LogOutputChannel): void {
  for (const failure of failures) {
    output.warn(describe(failure));
  }
  const failedSettings = failures.filter(({ setting }) => setting);
  if (server === undefined) {
    const found = failures.slice(0, 2).map(describe).join(" ") || "No Python was found on PATH.";
    const advice = "Install a recent Python, or set promptls.python.path to one.";
    const message = `promptls needs Python ${OLDEST_PYTHON} or newer. ${found} ${advice}`;
    output.error(message);
    void offerHelp(vscode.window.showErrorMessage, message);
  } else if (failedSettings.length > 0) {
    const fallback = `Using the bundled server with ${server.command}.`;
    void offerHelp(vscode.window.showWarningMessage, `${failedSettings.map(describe).join(" ")} ${fallback}`);
  }
}

function describe({ setting, reason }: Failure): string {
  return setting ? `${setting}: ${reason}.` : `${reason}.`;
}

async function offerHelp(
  show: (message: string, ...buttons: string[]) => Thenable<string | undefined>,
  message: string,
): Promise<void> {
  const actions: Record<string, [string, ...string[]]> = {
    "Open Settings": ["workbench.action.openSettings", "@ext:promptls.promptls path"],
    "Show Output": ["promptls.showOutput"],
    Retry: ["promptls.restartServer"],
  };
  const action = actions[(await show(message, ...Object.keys(actions))) ?? ""];
  if (action) {
    await vscode.commands.executeCommand(...action);
  }
}
