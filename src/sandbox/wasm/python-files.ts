import type { Print } from './engine.ts';
import { Errno } from './python-imports.ts';

export const WORKSPACE: string = '/workspace';

/** What an empty file or a folder is charged, so that their number is bounded too. */
const ENTRY_BYTES: number = 4096;
const MAX_PATH_LENGTH: number = 4096;
const O_APPEND: number = 0o2000;

interface FileNode {
  readonly parent: FileNode;
  readonly mode: number;
  readonly usedBytes?: number;
}

interface Stream {
  readonly node: FileNode;
  readonly position: number;
  readonly flags: number;
}

type Write = (stream: Stream, bytes: Int8Array, offset: number, length: number, position?: number) => number;

/** The part of Emscripten's `FS` that we use. Its system calls go through these same members. */
export interface FileSystem {
  readonly ErrnoError: new (errno: number) => Error;
  mkdirTree(path: string): void;
  chdir(path: string): void;
  writeFile(path: string, contents: string | Uint8Array): void;
  readFile(path: string): Uint8Array;
  lookupPath: (path: string, options?: object) => { readonly node: FileNode };
  isFile(mode: number): boolean;
  createNode: (parent: FileNode, name: string, mode: number, device: number) => FileNode;
  nodePermissions: (node: FileNode, wanted: string) => number;
  doTruncate: (stream: Stream | null, node: FileNode, length: number) => void;
  write: Write;
}

/**
 * Makes all but the workspace read-only, bounds the workspace, and sends what is written to a device to `print`.
 * Files live outside the interpreter's memory, so its limit does not cover them. Deleting a file gives nothing back,
 * since an open descriptor may still hold it.
 */
export function restrictFiles(files: FileSystem, quotaBytes: number, print: Print): void {
  const { lookupPath, createNode, nodePermissions, doTruncate, write } = files;
  const workspace = files.lookupPath(WORKSPACE).node;
  const terminals = ['/dev/tty', '/dev/tty1'].map((path) => files.lookupPath(path).node);
  const largestSizes = new WeakMap<FileNode, number>();
  let charged = 0;

  function isInWorkspace(node: FileNode): boolean {
    return node === workspace || (node.parent !== node && isInWorkspace(node.parent));
  }

  function charge(bytes: number): void {
    if (!(charged + bytes <= quotaBytes)) throw new files.ErrnoError(Errno.noSpace);
    charged += bytes;
  }

  function grow(node: FileNode, size: number): void {
    const largest = largestSizes.get(node) ?? 0;
    if (size <= largest) return;
    charge(size - largest);
    largestSizes.set(node, size);
  }

  files.lookupPath = (path, options): { readonly node: FileNode } => {
    if (path.length > MAX_PATH_LENGTH) throw new files.ErrnoError(Errno.nameTooLong);
    return lookupPath(path, options);
  };
  files.nodePermissions = (node, wanted): number => {
    const isDevice = (node.mode & 0o170000) === 0o020000;
    return wanted.includes('w') && !isDevice && !isInWorkspace(node) ? Errno.readOnly : nodePermissions(node, wanted);
  };
  files.createNode = (parent, name, mode, device): FileNode => {
    charge(ENTRY_BYTES);
    return createNode(parent, name, mode, device);
  };
  files.doTruncate = (stream, node, length): void => {
    grow(node, length);
    doTruncate(stream, node, length);
  };
  files.write = (stream, bytes, offset, length, position): number => {
    if (terminals.includes(stream.node)) {
      print(new Uint8Array(bytes.buffer, bytes.byteOffset + offset, length));
      return length;
    }
    if (files.isFile(stream.node.mode)) {
      const appends = (stream.flags & O_APPEND) !== 0;
      const from = position ?? (appends ? (stream.node.usedBytes ?? 0) : stream.position);
      grow(stream.node, from + length);
    }
    return write(stream, bytes, offset, length, position);
  };
}
