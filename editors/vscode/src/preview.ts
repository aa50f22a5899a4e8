// Places the preview beside its source. The server writes its text and keeps it current.
import * as vscode from "vscode";

export const PREVIEW_SCHEME = "promptls-preview";

/** The arguments of the server's `promptls.preview`, for the given file or else the active one. */
export function previewArguments(source?: vscode.Uri): [uri: string, line: number] | undefined {
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) =>
      editor?.document.languageId === "promptdsl" &&
      (source === undefined || editor.document.uri.toString() === source.toString()),
  );
  return editor && [editor.document.uri.toString(), editor.selection.active.line];
}

export async function openPreview(uri: vscode.Uri): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, "promptdsl-preview"), {
    viewColumn: chooseColumn(uri),
    preserveFocus: true,
    preview: false,
  });
}

/** A new server knows nothing of the last one's previews, which would never change again. */
export async function closePreviews(): Promise<void> {
  await vscode.window.tabGroups.close(findTabs((uri) => uri.scheme === PREVIEW_SCHEME), true);
}

function chooseColumn(preview: vscode.Uri): vscode.ViewColumn {
  const tabs = findTabs((uri) => uri.toString() === preview.toString());
  // A tab in the active group would cover the source.
  return tabs.find((tab) => !tab.group.isActive)?.group.viewColumn ?? vscode.ViewColumn.Beside;
}

function findTabs(matches: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((tab) => tab.input instanceof vscode.TabInputText && matches(tab.input.uri));
}
