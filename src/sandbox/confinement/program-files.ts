import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { isWithin, realPath } from '../host.ts';

const INTERPRETER: RegExp = /^(?:node|nodejs|bun|deno|tsx|python[\d.]*|ruby|perl|sh|bash)$/;
const SOURCE_FILE: RegExp = /\.(?:[cm]?[jt]s|py|rb|pl|sh)$/;
const CODE_FOLDERS: readonly string[] = ['src', 'lib', 'dist', 'build'];
const MANIFESTS: readonly string[] = ['package.json', 'pyproject.toml'];

/** Nearest first. */
export function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

/** A folder that is, or holds, the user's home is never part of a program. */
function isTooWide(folder: string): boolean {
  try {
    return isWithin(realPath(homedir()) ?? homedir(), folder);
  } catch {
    // A container's user may have no home at all.
    return folder === sep;
  }
}

/** A stranger's package could hold a link from `lib` to ~/.ssh, so links earn no grant. */
function isNoLink(path: string): boolean {
  return realPath(path) === path;
}

function dependencyFolders(script: string): string[] {
  const candidates = foldersAbove(script).map((folder) => join(folder, 'node_modules'));
  return candidates.filter((folder) => basename(realPath(folder) ?? '') === 'node_modules');
}

/** The code of the project that a script belongs to, without its `.env`, its `.git` or its data. */
function projectCode(script: string): string[] {
  const root = foldersAbove(script).find((folder) => MANIFESTS.some((name) => existsSync(join(folder, name))));
  if (!root || isTooWide(root)) return [];
  const siblings = readdirSync(dirname(script)).filter((name) => SOURCE_FILE.test(name));
  return [
    ...[...MANIFESTS, ...CODE_FOLDERS].map((name) => join(root, name)),
    ...siblings.map((name) => join(dirname(script), name)),
  ].filter(isNoLink);
}

function scriptFiles(path: string): string[] {
  const script = realPath(path);
  if (!script) return [];
  const isInstalled = script.split(sep).includes('node_modules');
  return [path, ...dependencyFolders(script), ...(isInstalled ? [] : projectCode(script))];
}

/** What a runtime under PREFIX/bin loads from beside it: nvm's Node, pyenv's Python, a virtual environment. */
function runtimeFiles(program: string): string[] {
  const prefix = dirname(dirname(program));
  if (basename(dirname(program)) !== 'bin' || isTooWide(prefix)) return [];
  const staysInside = (path: string): boolean => isWithin(realPath(path) ?? sep, realPath(prefix) ?? prefix);
  return ['lib', 'lib64', 'pyvenv.cfg'].map((name) => join(prefix, name)).filter(staysInside);
}

/**
 * The files without which a program cannot start, readable without a grant. Of its arguments only an interpreter's
 * script counts: a server that is told to serve `/` is not thereby allowed to.
 */
export function programFiles(program: string, args: readonly string[], cwd: string): string[] {
  const target = realPath(program) ?? program;
  const runtime = [program, ...runtimeFiles(program), ...runtimeFiles(target)];
  if (!INTERPRETER.test(basename(program))) return [...runtime, ...scriptFiles(program)];
  const script = args.find(
    (arg) => !arg.startsWith('-') && (arg !== 'run' || !/^(?:bun|deno)$/.test(basename(program))),
  );
  const path = script === undefined ? undefined : resolve(cwd, script);
  return path && isFile(path) ? [...runtime, ...scriptFiles(path)] : runtime;
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
