// Shows a report or a coverage page in a panel, and follows the file as later runs rewrite it.
import * as path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient, StaticFeature } from "vscode-languageclient/node";

export const PAGE_NAME = /\.(report|coverage)\.html$/;

// The file may have come with the workspace, so whatever it says, it may load nothing.
// A page's own policy holds as well, and allows only its one script.
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'";
const START = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">`;

const FINGERPRINT = /<meta name="fingerprint" content="(\w+)">/;

// All three by the URI of the page.
const panels = new Map<string, vscode.WebviewPanel>();
const shownFingerprints = new Map<string, string | undefined>();
const currentFingerprints = new Map<string, string>();

export async function openReport(uri: vscode.Uri): Promise<void> {
  const html = await readPage(uri);
  const panel = panels.get(uri.toString()) ?? createPanel(uri);
  panel.webview.html = html;
  panel.reveal();
}

/** The server says which fingerprint each page would have now. One that has another says that it is outgrown. */
export function followFingerprints(client: LanguageClient): void {
  client.registerFeature(CAPABILITY);
  client.onNotification("promptls/reportFingerprints", ({ pages }: { pages: Record<string, string> }) => {
    for (const [uri, fingerprint] of Object.entries(pages)) {
      const page = vscode.Uri.parse(uri).toString();
      currentFingerprints.set(page, fingerprint);
      void panels.get(page)?.webview.postMessage({ isOutgrown: isOutgrown(page) });
    }
  });
}

const CAPABILITY: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...capabilities.experimental, promptlsReportFingerprints: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

function isOutgrown(page: string): boolean {
  const [shown, current] = [shownFingerprints.get(page), currentFingerprints.get(page)];
  return shown !== undefined && current !== undefined && shown !== current;
}

function createPanel(uri: vscode.Uri): vscode.WebviewPanel {
  const panel = vscode.window.createWebviewPanel("promptls.report", path.basename(uri.fsPath), vscode.ViewColumn.Beside, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    localResourceRoots: [],
    retainContextWhenHidden: true, // its filters and its place
  });
  const folder = vscode.Uri.joinPath(uri, "..");
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*.html"));
  const reload = async (changed: vscode.Uri): Promise<void> => {
    if (changed.toString() === uri.toString()) {
      panel.webview.html = await readPage(uri);
    }
  };
  watcher.onDidChange(reload);
  watcher.onDidCreate(reload); // a new page is moved into place
  panel.onDidDispose(() => {
    watcher.dispose();
    panels.delete(uri.toString());
  });
  panels.set(uri.toString(), panel);
  return panel;
}

async function readPage(uri: vscode.Uri): Promise<string> {
  const html = new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
  shownFingerprints.set(uri.toString(), FINGERPRINT.exec(html)?.[1]);
  return START + (isOutgrown(uri.toString()) ? "<html data-outgrown>" : "") + html;
}
