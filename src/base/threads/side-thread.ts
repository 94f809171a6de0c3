import type { MessagePort, Worker } from 'node:worker_threads';
import { builtPath } from '../package-files.ts';
import { Pace } from './pace.ts';
import { type Packet, packetsOf, Unpacker } from './packets.ts';

/** A job ran out of its time or memory. The message completes "it …". */
export class Overrun extends Error {}

export interface Order {
  readonly name: string;
  readonly input: unknown;
  readonly sharesParts: boolean;
  readonly seconds: number;
}

/** What a thread says once the packets of its answer are on their way. */
export type Report = { readonly failure?: string };

const MAX_HEAP_MEGABYTES: number = 2048;
/** How many times its budget a job may take by the clock. */
const MOST_STARVED: number = 10;

/** Another thread, which does one job at a time. A job that overruns takes the thread with it. */
export class SideThread {
  readonly #worker: Worker;
  /** Packets come this way, and are fetched one at a time: a listener would be handed a thousand in one turn. */
  readonly #port: MessagePort;
  readonly #receive: typeof import('node:worker_threads').receiveMessageOnPort;
  #waiting: { resolve(report: Report): void; reject(error: unknown): void } | undefined;
  #endedBecause: unknown;

  constructor() {
    const { Worker, MessageChannel, receiveMessageOnPort } = process.getBuiltinModule('node:worker_threads');
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    this.#receive = receiveMessageOnPort;
    this.#worker = new Worker(builtPath('side-thread.js'), {
      execArgv: [],
      workerData: port2,
      transferList: [port2],
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
    });
    this.#worker.on('message', (report: Report) => this.#waiting?.resolve(report)).on('exit', () => this.end());
    this.#worker.on('error', (error: NodeJS.ErrnoException) => {
      const isMemory = error.code === 'ERR_WORKER_OUT_OF_MEMORY';
      this.end(isMemory ? new Overrun(`took more than ${MAX_HEAP_MEGABYTES} MB of memory to examine`) : error);
    });
  }

  get isAlive(): boolean {
    return this.#endedBecause === undefined;
  }

  async run({ name, input, sharesParts, seconds }: Order): Promise<unknown> {
    const pace = new Pace();
    this.#worker.ref();
    try {
      for (const packet of packetsOf(input, sharesParts)) {
        this.#port.postMessage(packet);
        await pace.giveWay();
      }
      const { failure } = await this.#report(name, seconds);
      if (failure !== undefined) throw new Error(failure);
      const unpacker = new Unpacker();
      for (let next = this.#receive(this.#port); next; next = this.#receive(this.#port)) {
        unpacker.push(next.message as Packet);
        await pace.giveWay();
      }
      if (!this.isAlive) throw this.#endedBecause;
      return unpacker.value;
    } catch (error) {
      // Packets may be left on their way, and would be taken for the next job's.
      this.end();
      throw error;
    } finally {
      this.#worker.unref();
    }
  }

  end(cause: unknown = new Error('a side thread ended')): void {
    this.#endedBecause ??= cause;
    this.#waiting?.reject(cause);
    this.#port.close();
    void this.#worker.terminate();
  }

  #report(name: string, seconds: number): Promise<Report> {
    if (!this.isAlive) return Promise.reject(this.#endedBecause);
    const [since, usage] = [performance.now(), process.cpuUsage()];
    // A machine that is busy with other programs is no reason to refuse, so the time counts only as far as we have run.
    const look = (): void => {
      const { user, system } = process.cpuUsage(usage);
      const leftMs = seconds * 1000 - Math.max((user + system) / 1000, (performance.now() - since) / MOST_STARVED);
      if (leftMs > 0) timer = setTimeout(look, leftMs);
      else this.end(new Overrun(`took longer than the limit of ${seconds} s to examine (limits.judgeSeconds)`));
    };
    let timer = setTimeout(look, seconds * 1000);
    this.#worker.postMessage(name);
    return new Promise<Report>((resolve, reject) => {
      this.#waiting = { resolve, reject };
    }).finally(() => clearTimeout(timer));
  }
}
