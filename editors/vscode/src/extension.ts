// The entry point: connects VS Code's commands and events to the server.
import * as vscode from "vscode";
import { outdentClosingRule } from "./closing-rule";
import { PreviewMemory, promptArguments } from "./preview";
import { ServerConnection } from "./server-connection";
import { SUGGEST, suggestAtCursor } from "./suggestions";

let connection: ServerConnection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("promptls", { log: true });
  const previews = new PreviewMemory(context.workspaceState);
  const server = new ServerConnection(context.extensionPath, context.globalStorageUri.fsPath, output, previews);
  connection = server;
  const onThePrompt = (serverCommand: string) => async (source?: unknown) => {
    const target = promptArguments(source instanceof vscode.Uri ? source : undefined);
    if (target && (await server.ensureRunning())) {
      await vscode.commands.executeCommand(serverCommand, ...target);
    }
  };

  context.subscriptions.push(
    output,
    outdentClosingRule(),
    vscode.commands.registerCommand(SUGGEST, suggestAtCursor),
    vscode.commands.registerCommand("promptls.showOutput", () => output.show(true)),
    vscode.commands.registerCommand("promptls.restartServer", () => server.restart()),
    vscode.commands.registerCommand("promptls.showPreview", onThePrompt("promptls.preview")),
    vscode.commands.registerCommand("promptls.measureCoverage", onThePrompt("promptls.coverage")),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && previews.forget(closed)),
    vscode.workspace.onDidRenameFiles(({ files }) => previews.follow(files)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("promptls.server") || change.affectsConfiguration("promptls.python")) {
        void server.restart();
      }
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}
