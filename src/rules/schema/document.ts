import { asObject, asString, isArray, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { parseUrl } from '../../base/parse-url.ts';
import type { LinearPattern } from '../linear-pattern.ts';

const DEFAULT_BASE: string = 'schema://tool/input';
const DATA_KEYWORDS: ReadonlySet<string> = new Set(['const', 'enum', 'default', 'examples']);
const SCHEMA_MAPS: ReadonlySet<string> = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
]);
const MAX_PATTERNS: number = 256;

function absolute(reference: string, base: string): string | undefined {
  if (reference.startsWith('#')) return base + reference;
  return parseUrl(reference, base)?.href;
}

function follow(start: Json | undefined, pointer: string): Json | undefined {
  let node = start;
  for (const token of pointer.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (isArray(node)) node = node[Number(key)];
    else node = isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined;
  }
  return node;
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** One schema with its references and patterns. A reference leads to another part of it or nowhere: none is fetched. */
export class SchemaDocument {
  readonly root: Json;
  /** Up to draft-07, the keywords beside a `$ref` do not count. */
  readonly refHidesSiblings: boolean;
  /** Objects and list items in the schema. */
  size: number = 0;
  /** What `formsOf` has worked out. */
  readonly forms: Map<JsonObject, readonly JsonObject[]> = new Map();
  private readonly named: Map<string, Json> = new Map();
  private readonly bases: Map<JsonObject, string> = new Map();
  private readonly patterns: Map<string, LinearPattern | undefined> = new Map();

  constructor(root: Json) {
    this.root = root;
    this.refHidesSiblings = /draft-0[3-7]/.test(asString(asObject(root).$schema) ?? '');
    this.named.set(DEFAULT_BASE, root);
    this.index(root, DEFAULT_BASE);
  }

  /** The engine is loaded only for a schema that has patterns. */
  async compilePatterns(): Promise<void> {
    if (this.patterns.size === 0) return;
    const { compileLinearPattern } = await import('../linear-pattern.ts');
    for (const source of [...this.patterns.keys()].slice(0, MAX_PATTERNS)) {
      try {
        this.patterns.set(source, compileLinearPattern(source, { ecmaScript: true }));
      } catch {
        // It stays undefined, and is reported as a flaw when a call reaches it.
      }
    }
  }

  pattern(source: string): LinearPattern | undefined {
    return this.patterns.get(source);
  }

  resolve(reference: string, from: JsonObject): Json | undefined {
    const target = absolute(reference, this.bases.get(from) ?? DEFAULT_BASE);
    if (target === undefined) return undefined;
    const [resource = '', fragment = ''] = target.split('#');
    if (fragment !== '' && !fragment.startsWith('/')) return this.named.get(target);
    return follow(this.named.get(resource), decodeFragment(fragment));
  }

  /** A `$dynamicRef` goes to the outermost of the schemas being applied whose resource has that dynamic anchor. */
  resolveDynamic(reference: string, from: JsonObject, applying: readonly JsonObject[]): Json | undefined {
    const first = this.resolve(reference, from);
    const anchor = reference.split('#')[1];
    if (anchor === undefined || asObject(first).$dynamicAnchor !== anchor) return first;
    const candidates = applying.map((schema) => this.resolve(`#${anchor}`, schema));
    return candidates.find((candidate) => asObject(candidate).$dynamicAnchor === anchor) ?? first;
  }

  private index(node: Json | undefined, outerBase: string): void {
    this.size++;
    if (isArray(node)) for (const item of node) this.index(item, outerBase);
    if (!isObject(node)) return;
    const base = this.register(node, outerBase);
    if (typeof node.pattern === 'string') this.patterns.set(node.pattern, undefined);
    for (const source of Object.keys(asObject(node.patternProperties))) this.patterns.set(source, undefined);
    for (const [keyword, value] of Object.entries(node)) {
      if (DATA_KEYWORDS.has(keyword)) this.size += isArray(value) ? value.length : 1;
      else this.index(SCHEMA_MAPS.has(keyword) ? (Object.values(asObject(value)) as Json[]) : value, base);
    }
  }

  private register(node: JsonObject, outerBase: string): string {
    const id = this.refHidesSiblings && node.$ref !== undefined ? undefined : asString(node.$id);
    const named = id === undefined ? undefined : absolute(id, outerBase)?.replace(/#$/, '');
    const base = named?.split('#')[0] ?? outerBase;
    if (named) this.named.set(named, node);
    for (const anchor of [node.$anchor, node.$dynamicAnchor]) {
      if (typeof anchor === 'string') this.named.set(`${base}#${anchor}`, node);
    }
    if (base !== DEFAULT_BASE) this.bases.set(node, base);
    return base;
  }
}

const documents: WeakMap<JsonObject, SchemaDocument> = new WeakMap();

/** Indexes a schema once, however many calls are read against it. */
export function documentOf(schema: Json | undefined): SchemaDocument {
  if (!isObject(schema)) return new SchemaDocument(schema ?? true);
  const document = documents.get(schema) ?? new SchemaDocument(schema);
  documents.set(schema, document);
  return document;
}
