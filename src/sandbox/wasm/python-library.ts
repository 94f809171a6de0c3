import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Where this build of CPython looks for its library. Pyodide is pinned, since we rely on such details. */
export const LIBRARY_ARCHIVE: string = '/lib/python314.zip';
export const COMPILED_ARCHIVE: string = '/workspace/library.zip';

/**
 * Pyodide ships the library as source, and compiling `json` and `re` alone would use much of a run's time. This
 * program adds bytecode to the archive for the usual modules and all that they import.
 */
export const COMPILE_LIBRARY: string = `
import sys, zipimport
compiled, compile_source = {}, zipimport._compile_source
def compile_once(path, source):
    if path not in compiled: compiled[path] = compile_source(path, source)
    return compiled[path]
zipimport._compile_source = compile_once

import base64, bisect, collections, copy, csv, dataclasses, datetime, decimal, enum, fractions, functools, hashlib
import heapq, json, pathlib, pprint, random, re, socket, statistics, string, tempfile, textwrap, traceback, typing
import ast, marshal, shutil, zipfile
from importlib.util import MAGIC_NUMBER

for name, module in list(sys.modules.items()):
    if isinstance(getattr(module, "__loader__", None), zipimport.zipimporter): module.__loader__.get_code(module.__spec__.name)
with open("${LIBRARY_ARCHIVE}", "rb") as source, open("${COMPILED_ARCHIVE}", "wb") as target:
    target.write(source.read())
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
with zipfile.ZipFile("${COMPILED_ARCHIVE}", "a") as archive:
    for path, code in list(compiled.items()):
        archive.writestr(path.removeprefix("${LIBRARY_ARCHIVE}/") + "c", MAGIC_NUMBER + UNCHECKED + marshal.dumps(code))
`;

/** Only our own program ever makes this file, so one run cannot leave code in it for the next. */
export async function cachedLibrary(path: string, compile: () => Promise<Uint8Array>): Promise<Uint8Array> {
  try {
    return readFileSync(path);
  } catch {
    const library = await compile();
    keep(path, library);
    return library;
  }
}

function keep(path: string, library: Uint8Array): void {
  const unfinished = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(unfinished, library);
    renameSync(unfinished, path);
  } catch {
    // With a state folder that cannot be written, every run compiles afresh.
  }
}
