// Shows a report's page in a panel, and follows the file as later runs rewrite it.
import * as path from "node:path";
import * as vscode from "vscode";

export const REPORT_SUFFIX = ".report.html";

// The file may have come with the workspace, so whatever it says, it may load nothing.
// A page's own policy holds as well, and allows only its one script.
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'";
const START = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">`;

const panels = new Map<string, vscode.WebviewPanel>();

export async function openReport(uri: vscode.Uri): Promise<void> {
  const html = await readPage(uri);
  const panel = panels.get(uri.toString()) ?? createPanel(uri);
  panel.webview.html = html;
  panel.reveal();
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
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, `*${REPORT_SUFFIX}`));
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
  return START + new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
}
