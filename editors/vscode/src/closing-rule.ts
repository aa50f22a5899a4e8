// Outdents the `---` that closes the front matter. The server could, but the next keys would overtake its answer.
import * as vscode from "vscode";

const INDENTED_RULE = /^([ \t]+)---[ \t]*$/;
const RULE = /^---[ \t]*$/;
const KEY = /^[\w-]+:(?!\S)/;

export function outdentClosingRule(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges: [change], reason }) => {
    const editor = vscode.window.activeTextEditor;
    const isTyped = reason === undefined && change?.text === "-" && editor?.document === document;
    if (!isTyped || document.languageId !== "promptdsl") {
      return;
    }
    const { line } = change.range.start;
    const indentation = INDENTED_RULE.exec(document.lineAt(line).text)?.[1];
    const isWanted = vscode.workspace.getConfiguration("editor", document).get("formatOnType");
    if (indentation && isWanted && closesFrontMatter(document, line)) {
      await outdent(editor, line, indentation);
    }
  });
}

/** In front matter that is closed already, an indented rule is part of a value. */
function closesFrontMatter(document: vscode.TextDocument, line: number): boolean {
  const lines = document.getText().split(/\r?\n/);
  const opening = lines.findIndex((text) => text.trim() !== "" && !text.startsWith("#"));
  const isOpen = RULE.test(lines[opening] ?? "") && !lines.slice(opening + 1).some((text) => RULE.test(text));
  return isOpen && lines.slice(opening + 1, line).some((text) => KEY.test(text));
}

/** VS Code refuses an edit that a key has overtaken. The lines typed meanwhile have inherited the indentation. */
async function outdent(editor: vscode.TextEditor, ruleLine: number, indentation: string): Promise<void> {
  const { document } = editor;
  const linesBefore = document.lineCount;
  const isIndented = (line: number) => line < document.lineCount && document.lineAt(line).text.startsWith(indentation);
  let triedVersion: number | undefined;
  while (document.version !== triedVersion && isIndented(ruleLine) && INDENTED_RULE.test(document.lineAt(ruleLine).text)) {
    triedVersion = document.version;
    const lastLine = ruleLine + Math.max(document.lineCount - linesBefore, 0);
    const removeIndentation = (edit: vscode.TextEditorEdit) => {
      for (let line = ruleLine; line <= lastLine && isIndented(line); line++) {
        edit.delete(new vscode.Range(line, 0, line, indentation.length));
      }
    };
    if (await editor.edit(removeIndentation, { undoStopBefore: false, undoStopAfter: false })) {
      return;
    }
  }
}
