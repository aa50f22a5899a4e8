// The settings that the client itself reads. All others go to the server untouched.
import * as vscode from "vscode";
import type { LookupOptions } from "./server-lookup";

export function readLookupOptions(extensionFolder: string): LookupOptions {
  return {
    serverSetting: readPath("server.path"),
    pythonSetting: readPath("python.path"),
    extensionFolder,
    searchPath: process.env.PATH ?? "",
    workspaceFolders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    isTrusted: vscode.workspace.isTrusted,
  };
}

// In an untrusted workspace VS Code hides the workspace's values: see `restrictedConfigurations`.
function readPath(key: string): string {
  const value = vscode.workspace.getConfiguration("promptls").get<unknown>(key);
  return typeof value === "string" ? value.trim() : "";
}
