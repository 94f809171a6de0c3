import type { ExecutionRequest, Limits } from '../execution.ts';

/** What the engine's process reads from its standard input. */
export interface Job {
  readonly request: ExecutionRequest;
  readonly limits: Limits;
  readonly cacheFolder: string;
}

export type Print = (bytes: Uint8Array) => void;

/** Loads an interpreter. The function that it returns runs the code, once, and gives its exit code. */
export type LoadEngine = (job: Job, print: Print) => Promise<() => number>;

export const WASM_PAGE_BYTES: number = 65536;

/** Blocks the whole process, which has nothing else to do. */
export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** The part of the WebAssembly API that we use: TypeScript declares it only together with the browser's. */
interface WebAssemblyApi {
  readonly Module: {
    new (bytes: Uint8Array): object;
    imports(module: object): readonly { readonly name: string; readonly kind: string }[];
  };
  readonly Instance: new (module: object, imports: object) => { readonly exports: unknown };
  readonly Memory: new (pages: { initial: number; maximum: number }) => { readonly buffer: ArrayBuffer };
}

export const wasm: WebAssemblyApi = (globalThis as unknown as { WebAssembly: WebAssemblyApi }).WebAssembly;
