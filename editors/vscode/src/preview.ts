// Places the preview beside its source. The server writes its text and keeps it current.
import * as vscode from "vscode";

export const PREVIEW_SCHEME = "promptls-preview";

/** The arguments of a server's command on a prompt, for the given file or else the active one. */
export function promptArguments(source?: vscode.Uri): [uri: string, line: number] | undefined {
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
async function closePreviews(): Promise<void> {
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

type Previewed = Record<string, [source: string, line: number]>;

/** VS Code does not restore a virtual document's tab after a reload, so this opens the previews again. */
export class PreviewMemory {
  private static readonly KEY = "previews";

  constructor(private readonly state: vscode.Memento) {}

  remember(preview: string, source: string, line: number): void {
    const previewed = this.read();
    previewed[vscode.Uri.parse(preview).toString()] = [source, line];
    void this.state.update(PreviewMemory.KEY, previewed);
  }

  /** The server moves the previews themselves. */
  follow(moves: vscode.FileRenameEvent["files"]): void {
    const previewed = this.read();
    for (const [preview, [source, line]] of Object.entries(previewed)) {
      const move = moves.find(({ oldUri }) => `${source}/`.startsWith(`${oldUri.toString()}/`));
      if (move) {
        previewed[preview] = [move.newUri.toString() + source.slice(move.oldUri.toString().length), line];
      }
    }
    void this.state.update(PreviewMemory.KEY, previewed);
  }

  forget(closed: readonly vscode.Tab[]): void {
    const previewed = this.read();
    for (const { input } of closed) {
      const uri = input instanceof vscode.TabInputText ? input.uri.toString() : "";
      if (findTabs((each) => each.toString() === uri).length === 0) {
        delete previewed[uri];
      }
    }
    void this.state.update(PreviewMemory.KEY, previewed);
  }

  /** For a server that has just started. */
  async reopen(): Promise<void> {
    const previewed = Object.values(this.read());
    await closePreviews();
    await this.state.update(PreviewMemory.KEY, {});
    for (const [source, line] of previewed) {
      try {
        await vscode.workspace.openTextDocument(vscode.Uri.parse(source));
        await vscode.commands.executeCommand("promptls.preview", source, line);
      } catch {
        // Its file is gone, and so the preview goes too.
      }
    }
  }

  private read(): Previewed {
    return { ...this.state.get<Previewed>(PreviewMemory.KEY) };
  }
}
