import { hash } from 'node:crypto';
import { asObject, type Json, type JsonObject, stringifyJson } from '../../base/json.ts';
import { parseUrl } from '../../base/parse-url.ts';
import type { Act, PathUse } from '../../describe/act.ts';
import { hasAuthority } from '../../describe/hosts.ts';
import type { Access } from '../../describe/paths.ts';
import type { Command } from '../../describe/shell/read-script.ts';
import { takesEffect } from '../../rules/leaving/destinations.ts';
import { hasMarker } from '../../rules/markers.ts';
import { wordsOf } from '../../rules/secret/issuers.ts';

/** The last word of a parameter that says which record, repository or bucket is meant. */
const IDENTIFIER: RegExp =
  /^(?:id|uid|uuid|key|name|slug|number|uri|owner|repo|repository|project|bucket|namespace|host|container)$/;
/** The act lists a link as a path too, since a careless server may open it as one. */
const NO_FILE: RegExp = /^\/dev\/|(?:^|\/)https?:\//;
const AROUND_HEADING: RegExp = /^(?:==> |\*\*\* \w+ File: |(?:---|\+\+\+) (?:[ab]\/)?|#+ |File: )|(?::| <==| ---)$/g;
const MAX_FILES: number = 64;

interface Heading {
  readonly offset: number;
  readonly file: PathUse;
}

function filesOf({ paths }: Act, accesses: readonly Access[]): readonly PathUse[] {
  const used = paths.filter((use) => takesEffect(use) && accesses.includes(use.access) && !NO_FILE.test(use.path));
  const files = [...new Map(used.map((use) => [use.path, use])).values()];
  // Any word of a command may be a path. Beside one that looks it, `20` and `status` are not.
  const likely = files.filter(
    ({ via, access, written }) => via !== 'command' || access === 'write' || /[./]/.test(written),
  );
  return likely.length > 0 ? likely : files;
}

function originOf(written: string): string | undefined {
  const url = hasAuthority(written) ? written : `http://${written}`;
  const origin = /^https?:/i.test(url) ? parseUrl(url)?.origin : undefined;
  return origin?.replace(/\/\/(?:127\.0\.0\.1|\[::1\])(?=:|$)/, '//localhost');
}

/** Whether a command beside a request prints nothing but what it is piped or told, and handles no hidden text. */
function addsNothing({ program, args, redirects }: Command): boolean {
  if (
    redirects.some(({ operator }) => operator === '<') ||
    args.some((arg) => /\$|\benv\b/.test(arg) || hasMarker(arg))
  )
    return false;
  const operands = args.filter((arg) => !/^(?:-|\d+$)/.test(arg));
  if (program === 'jq') return operands.length <= 1;
  if (/^(?:head|tail|json_pp)$/.test(program)) return operands.length === 0;
  return /^(?:echo|tr|sleep|cd|)$/.test(program) || args.join(' ') === '-m json.tool';
}

/** The places that one call reads from or writes to, each as a key that is the same for every call that means it. */
export class Places {
  readonly #act: Act;
  readonly #server: string;
  readonly #identifiers: readonly string[];
  readonly #files: readonly PathUse[];
  /** A text may hold a hundred thousand markers, and each asks for its file's key. */
  readonly #fileKeys: Map<PathUse, string> = new Map();
  #headings: { readonly text: string; readonly found: readonly Heading[] } | undefined;

  constructor(server: string, act: Act, args: Json | undefined, accesses: readonly Access[]) {
    this.#act = act;
    this.#server = server;
    this.#files = filesOf(act, accesses);
    const pathKeys = new Set(act.paths.filter(takesEffect).map(({ at }) => at[0]));
    this.#identifiers = Object.entries(asObject(args))
      .filter(([key]) => IDENTIFIER.test(wordsOf(key).at(-1) ?? '') && !pathKeys.has(key))
      .map(([, value]) => (typeof value === 'string' ? value : stringifyJson(value)))
      .sort();
  }

  get hasFiles(): boolean {
    return this.#files.length > 0;
  }

  /** The server itself, for a call that names no file and no address, and runs nothing. */
  get service(): string | undefined {
    const { hosts, commands, programs } = this.#act;
    const runs = programs.length > 0 || commands.some(({ stance }) => stance === 'run');
    return runs || this.hasFiles || hosts.some(takesEffect) ? undefined : this.#key('service');
  }

  /** The record that a call to the server names by its ids. */
  get record(): string | undefined {
    return this.service && this.#identifiers.length > 0 ? this.#key('record', ...this.#identifiers) : undefined;
  }

  /**
   * The one scheme, host and port that the call talks to, if it does nothing else. Otherwise `curl A; cat .env` would
   * make the file's secrets count as A's, and they could be sent there.
   */
  get origin(): string | undefined {
    const { hosts, sends, commands, programs } = this.#act;
    const [origin, ...others] = new Set(hosts.filter(takesEffect).map(({ written }) => originOf(written)));
    const requests = new Set(sends.filter(({ to }) => to.length === 1).map(({ command }) => command));
    const isRequest = (command: Command): boolean =>
      requests.has(command) &&
      /^(?:curl|wget|https?|xh)$/.test(command.program) &&
      !command.args.some((arg) => /^(?:file:|-K|--config)/i.test(arg));
    const isAlone =
      others.length === 0 &&
      this.#files.every(({ via }) => via === 'command') &&
      programs.every(({ program }) => program.language === 'shell') &&
      commands.every(({ command, stance }) => stance !== 'run' || isRequest(command) || addsNothing(command));
    return origin && isAlone ? this.#key('origin', origin) : undefined;
  }

  /** The file that a position in a text belongs to. Among several, a member beside the text or a heading must say. */
  fileAt(text: string, offset: number, holder: JsonObject | undefined): string | undefined {
    const files = this.#files;
    if (files.length === 0 || files.length > MAX_FILES) return undefined;
    const beside = [holder?.path, holder?.file_path, holder?.filePath, holder?.uri];
    const file =
      files.length === 1
        ? files[0]
        : (files.find(({ written }) => beside.includes(written)) ?? this.#headingBefore(text, offset)?.file);
    if (!file) return undefined;
    // A canonical path is in lower case, and `Makefile` is not `makefile` everywhere.
    const key =
      this.#fileKeys.get(file) ??
      this.#key('file', file.path, file.written.split(/[/\\]/).at(-1) ?? '', ...this.#identifiers);
    this.#fileKeys.set(file, key);
    return key;
  }

  #headingBefore(text: string, offset: number): Heading | undefined {
    if (this.#headings?.text !== text) {
      const byName = new Map(this.#files.map((file) => [file.written, file]));
      const found = [...text.matchAll(/^.+/gm)].flatMap(({ index, 0: line }) => {
        const file = byName.get(line.replace(AROUND_HEADING, ''));
        return file ? [{ offset: index, file }] : [];
      });
      // More headings than this are no list of files, and searching them for each marker would be quadratic.
      this.#headings = { text, found: found.length > 4 * MAX_FILES ? [] : found };
    }
    return this.#headings.found.findLast((heading) => heading.offset < offset);
  }

  #key(...parts: readonly string[]): string {
    return hash('sha256', JSON.stringify([this.#server, ...parts]), 'base64');
  }
}
