// Opens suggestions where no typed character does, and keeps a late answer from standing for newer text.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

export const SUGGEST = "promptls.suggest";
const TRIGGER_SUGGEST = "editor.action.triggerSuggest";

/** VS Code reports these like Ctrl+Space, but the server must know that nobody asked. */
let unaskedRequests = 0;

/** After an accepted item or a Tab. A selected placeholder is there to be typed over, so it gets no list. */
export async function suggestAtCursor(): Promise<void> {
  if (vscode.window.activeTextEditor?.selection.isEmpty) {
    await Promise.all([openList(), vscode.commands.executeCommand("editor.action.triggerParameterHints")]);
  }
}

export const provideCompletionItem: Middleware["provideCompletionItem"] = async (document, position, context, token, next) => {
  if (context.triggerKind === vscode.CompletionTriggerKind.Invoke && unaskedRequests > 0) {
    unaskedRequests -= 1;
    context = { ...context, triggerKind: vscode.CompletionTriggerKind.TriggerForIncompleteCompletions };
  }
  const { version } = document;
  const answer = await next(document, position, context, token);
  const items = Array.isArray(answer) ? answer : (answer?.items ?? []);
  const editor = vscode.window.activeTextEditor;
  if (document.version !== version && !token.isCancellationRequested && editor?.document === document) {
    // VS Code would only filter this answer by what was typed meanwhile, and not ask again.
    const typed = document.getText(new vscode.Range(position, editor.selection.active));
    if (items.length === 0 || /\W/.test(typed)) {
      void openList();
      return [];
    }
  }
  for (const { command } of items) {
    if (command?.command === TRIGGER_SUGGEST) {
      command.command = SUGGEST;
    }
  }
  return answer;
};

async function openList(): Promise<void> {
  unaskedRequests += 1;
  // An open list would ignore the trigger. With `auto`, an empty one is not shown.
  await vscode.commands.executeCommand("runCommands", {
    commands: ["hideSuggestWidget", { command: TRIGGER_SUGGEST, args: { auto: true } }],
  });
}
