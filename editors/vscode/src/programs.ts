// Turns a program's name or path into an absolute path. The system's own search is never used:
// on Windows it starts in the working directory, and PATH may hold relative folders.
import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Surroundings {
  searchPath: string;
  workspaceFolders: string[];
  isTrusted: boolean;
}

/** Every file that `name` may mean, best first. */
export function locateProgram(name: string, surroundings: Surroundings): string[] {
  const suffix = process.platform === "win32" && !/\.exe$/i.test(name) ? ".exe" : "";
  const expanded = name.replace(/^~(?=[\\/])/, () => homedir()).replace(/^\$\{workspaceFolder\}/, ".") + suffix;
  if (path.isAbsolute(expanded)) {
    return [expanded].filter(exists);
  }
  const isBareName = path.basename(expanded) === expanded;
  const folders = isBareName ? searchFolders(surroundings.searchPath) : surroundings.workspaceFolders;
  return folders.map((folder) => path.resolve(folder, expanded)).filter(exists);
}

export function mayRun(program: string, { isTrusted, workspaceFolders }: Surroundings): boolean {
  if (isTrusted) {
    return true;
  }
  // A link counts at both ends: a virtualenv's Python is a link that leads out of the workspace.
  const places = [program, followLinks(path.dirname(program)), followLinks(program)];
  const folders = workspaceFolders.flatMap((folder) => [folder, followLinks(folder)]);
  return !places.some((place) => folders.some((folder) => isInside(place, folder)));
}

export function searchFolders(searchPath: string): string[] {
  return searchPath
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter((folder) => path.isAbsolute(folder));
}

function isInside(place: string, folder: string): boolean {
  const relative = path.relative(folder, place);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function exists(file: string): boolean {
  try {
    return !statSync(file).isDirectory();
  } catch (error) {
    // The Microsoft Store's Python is an alias that can be run but not examined.
    return process.platform === "win32" && (error as NodeJS.ErrnoException).code === "EACCES";
  }
}

function followLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
