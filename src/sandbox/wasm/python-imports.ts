import { sleep } from './engine.ts';

export type HostFunction = (...args: never[]) => unknown;

export const Errno = { nameTooLong: 37, noSpace: 51, noSuchCall: 52, readOnly: 69 } as const;

/** Emscripten answers these from a file system that it keeps in memory. No folder of the host is mounted in it. */
const FILE_CALLS: string = `chdir chmod dup dup3 faccessat fadvise64 fallocate fchdir fchmod fchmodat2 fcntl64 fdatasync
  fstat64 ftruncate64 getcwd getdents64 ioctl lstat64 mkdirat newfstatat openat readlinkat renameat rmdir stat64
  truncate64 unlinkat utimensat`;

const DESCRIPTORS_CLOCKS_AND_MEMORY: string = `fd_close fd_fdstat_get fd_pread fd_pwrite fd_read fd_seek fd_sync fd_write
  clock_res_get clock_time_get emscripten_date_now _tzset_js _localtime_js _gmtime_js _mktime_js _timegm_js
  random_get environ_get environ_sizes_get emscripten_get_heap_max _PyEM_TrampolineCall_JS`;

const PASSED_THROUGH: ReadonlySet<string> = new Set([
  ...FILE_CALLS.split(/\s+/).map((call) => `__syscall_${call}`),
  ...DESCRIPTORS_CLOCKS_AND_MEMORY.split(/\s+/),
]);

/** Called in the ordinary course of things, and content with nothing for an answer. */
const IGNORED: ReadonlySet<string> = new Set([
  '__hiwire_deduplicate_new',
  '_emscripten_get_progname',
  '_Py_emscripten_runtime',
  '_Py_CheckEmscriptenSignals_Helper',
  '_try_fcntl64',
  '__syscall_getuid32_js',
  '__syscall_umask_js',
]);

/** Unwinds the interpreter's stack, which Python code cannot catch. */
export class GuestExit extends Error {
  readonly code: number;

  constructor(code: number, message: string = '') {
    super(message);
    this.code = code;
  }
}

/** Emscripten sleeps by asking for the time in a loop. A short pause each time keeps that off the processor. */
function unhurriedClock(): number {
  sleep(0.05);
  return performance.now();
}

/**
 * What the interpreter gets in place of one of its imports. These are its only ways out, and Pyodide's bridge to
 * JavaScript, its sockets, `system`, `dlopen` and `ctypes` calls are all among them. What is not listed here is cut.
 */
export function guardedImport(name: string, original: HostFunction, maxMemoryBytes: number): HostFunction {
  if (PASSED_THROUGH.has(name)) return original;
  if (IGNORED.has(name)) return (): number => 0;
  if (name === 'emscripten_get_now') return unhurriedClock;
  if (name === 'emscripten_resize_heap') {
    return (bytes: never): unknown => bytes >>> 0 <= maxMemoryBytes && original(bytes);
  }
  if (name === 'exit' || name === 'proc_exit') {
    return (code: number): never => {
      throw new GuestExit(code & 0xff);
    };
  }
  if (name.startsWith('__syscall_') || name === '_emscripten_system' || name === '_mmap_js') {
    return (): number => -Errno.noSuchCall;
  }
  return (): never => {
    throw new GuestExit(1, `${name} is not available in the sandbox\n`);
  };
}
