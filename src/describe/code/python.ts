import { Language, type Node, Parser, type Tree } from 'web-tree-sitter';
import { compatibilityForm, decodeEscapes } from '../../base/decoders.ts';
import { builtPath } from '../../base/package-files.ts';
import { MAX_CALLS, Names } from './names.ts';
import { emptyProgram, MAX_TREE_DEPTH, PastLimit, type Program, UNKNOWN, type Value } from './program.ts';
import { environmentAmong, listOutline, outlineOf } from './values.ts';

/** A node copied out of the parser's memory, where every access is a call into WebAssembly. */
interface Syntax {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly children: readonly Syntax[];
}

/** The parser is handed the text in pieces, and may ask for it this many times over. */
const MAX_REREADING: number = 64;
const PIECE_LENGTH: number = 256;
const MIN_PIECES: number = 1024;
/** Several times what the longest honest program takes. */
const MAX_PARSING_MS: number = 2000;
const MAX_RUN: number = 32;

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  await Parser.init();
  return new Parser().setLanguage(await Language.load(builtPath('tree-sitter-python.wasm')));
}

function copy(node: Node, depth: number): Syntax {
  if (depth > MAX_TREE_DEPTH) throw new PastLimit();
  const children = node.namedChildren.map((child) => copy(child, depth + 1));
  return {
    type: node.type,
    start: node.startIndex,
    end: node.endIndex,
    children: children.filter(({ type }) => type !== 'comment' && type !== 'line_continuation'),
  };
}

function firstError(root: Node): Node {
  let node = root;
  for (let next: Node | undefined = root; next; next = node.children.find((child) => child.hasError)) node = next;
  return node;
}

class Reader {
  private readonly source: string;
  private readonly names: Names;

  constructor(source: string, names: Names) {
    this.source = source;
    this.names = names;
  }

  /** Evaluates a node whose value is used. */
  read(node: Syntax | undefined): Value {
    const value = this.evaluate(node);
    return /^(?:identifier|attribute|subscript)$/.test(node?.type ?? '') ? this.names.mention(value) : value;
  }

  /** Python reads identifiers in their compatibility form, so a full-width `os` is `os`. */
  private text(node: Syntax | undefined): string {
    return node ? compatibilityForm(this.source.slice(node.start, node.end)).replace(/[\s\\]/g, '') : '';
  }

  private evaluate(node: Syntax | undefined): Value {
    if (!node) return UNKNOWN;
    const { names } = this;
    const { children } = node;
    const [first, second] = children;
    switch (node.type) {
      case 'identifier':
        return names.identifier(this.text(node));
      case 'attribute':
        return names.member(this.evaluate(first), this.text(second));
      case 'subscript':
        for (const other of children.slice(2)) this.read(other);
        return names.lookUp(this.evaluate(first), this.read(second));
      case 'call':
        return names.call(
          this.evaluate(first),
          (second?.type === 'argument_list' ? second.children : [second]).map((arg) => this.read(arg)),
        );
      case 'string':
        return this.string(node);
      case 'concatenated_string':
        return names.concatenate(children.map((part) => this.read(part)));
      case 'binary_operator': {
        const parts = children.map((part) => this.read(part));
        const operator = this.source.slice(first?.end, second?.start).trim();
        if (operator === '%') return { outline: parts[0]?.text?.replace(/%[sdr]/g, '$?') };
        return operator === '+' ? names.concatenate(parts) : UNKNOWN;
      }
      case 'parenthesized_expression':
        return this.read(first);
      case 'keyword_argument':
        return { ...this.read(second), keyword: this.text(first) };
      case 'list':
      case 'tuple':
      case 'dictionary':
      case 'pair':
      case 'dictionary_splat':
        return this.collection(node);
      case 'assignment':
      case 'named_expression':
      case 'default_parameter':
        return this.assign(first, children.at(-1));
      case 'as_pattern':
        return this.assign(second?.children[0] ?? second, first);
      case 'for_statement': {
        const { items } = this.read(second);
        this.forget(first);
        if (first?.type === 'identifier') names.bind(this.text(first), { choices: items?.slice(0, MAX_CALLS + 1) });
        for (const child of children.slice(2)) this.read(child);
        return UNKNOWN;
      }
      case 'augmented_assignment':
      case 'for_in_clause':
        this.forget(first);
        break;
      case 'parameters':
      case 'lambda_parameters':
        for (const parameter of children) names.bind(this.text(parameter.children[0] ?? parameter), UNKNOWN);
        break;
      case 'import_statement':
      case 'import_from_statement':
        this.importNames(node);
        return UNKNOWN;
      case 'function_definition':
        this.read(second);
        for (const [index, parameter] of second?.children.entries() ?? []) {
          if (parameter.type === 'identifier') names.bindParameter(this.text(first), index, this.text(parameter));
        }
        for (const child of children.slice(2)) this.read(child);
        return UNKNOWN;
      case 'class_definition':
        for (const child of children.slice(1)) this.read(child);
        return UNKNOWN;
      case 'exec_statement':
        return names.call(
          { name: 'exec' },
          children.map((child) => this.read(child)),
        );
    }
    for (const child of children) this.read(child);
    return UNKNOWN;
  }

  private collection({ type, children }: Syntax): Value {
    const items = children.map((child) => this.read(child));
    const words = items.map(({ name, text }) => (name === 'sys.executable' ? 'python' : text));
    const outline = type === 'list' || type === 'tuple' ? listOutline(items) : undefined;
    const list = { outline, items: outline === undefined ? undefined : items.map(outlineOf) };
    if (outline && words.every((word) => word !== undefined)) return { words, ...list };
    return environmentAmong(items) ?? list;
  }

  private string({ children }: Syntax): Value {
    const raw = /r/i.test(this.text(children[0]));
    const parts = children.slice(1, -1).map((part): Value => {
      if (part.type !== 'string_content') return part.children.map((child) => this.read(child))[0] ?? UNKNOWN;
      const text = this.source.slice(part.start, part.end);
      if (raw) return { text };
      return text.includes('\\N{') ? UNKNOWN : { text: decodeEscapes(text) };
    });
    return this.names.concatenate(parts);
  }

  private assign(target: Syntax | undefined, from: Syntax | undefined): Value {
    if (target?.type.endsWith('_pattern') || target?.type === 'pattern_list') {
      if (from?.children.length === target.children.length && /^(?:expression_list|tuple|list)$/.test(from.type)) {
        for (const [index, part] of target.children.entries()) this.assign(part, from.children[index]);
        return UNKNOWN;
      }
    }
    const value = this.read(from);
    if (target?.type === 'identifier') this.names.bind(this.text(target), value);
    else {
      this.forget(target);
      const list = target?.type === 'subscript' ? target.children[0] : undefined;
      if (list?.type === 'identifier' && this.evaluate(list).outline !== undefined) this.forget(list);
      this.evaluate(target);
    }
    return value;
  }

  /** The variables of a target get values that we cannot tell. */
  private forget(target: Syntax | undefined): void {
    if (target?.type === 'identifier') this.names.bind(this.text(target), UNKNOWN);
    else if (target?.type.includes('pattern')) for (const part of target.children) this.forget(part);
  }

  private importNames({ type, children }: Syntax): void {
    const { names } = this;
    const from = type === 'import_from_statement' ? names.load(this.text(children[0])) : undefined;
    for (const item of from ? children.slice(1) : children) {
      const [original, alias] = item.type === 'aliased_import' ? item.children : [item];
      const name = this.text(original);
      if (item.type === 'wildcard_import') names.open(from?.name ?? '');
      else if (from) names.bind(this.text(alias ?? original), names.member(from, name));
      else names.bind(this.text(alias ?? original), names.load(name));
    }
  }
}

/**
 * At each comment line and each bare `\` the grammar looks ahead over all that follow, so long runs are joined into one
 * line. Inside a string that changes some white space, and never where the string ends.
 */
function withShortRuns(source: string): string {
  const lines: string[] = [];
  let run = 0;
  /** How the last line that was kept opens. */
  let kept = '';
  for (const line of source.split('\n')) {
    const text = line.trim();
    const opening = text.startsWith('#') && !text.endsWith('\\') ? '#' : text;
    run = opening === '#' || opening === '' || opening === '\\' ? run + 1 : 0;
    if (run > MAX_RUN && kept === '#' && opening !== '\\') lines[lines.length - 1] += ` ${text}`;
    else if (run <= MAX_RUN || opening !== kept) {
      lines.push(line);
      kept = opening;
    }
  }
  return lines.join('\n');
}

/** Counting what the parser reads bounds its going back. Its recovery from errors reads nothing, so time is counted too. */
function parseMetered(parser: Parser, source: string): Tree {
  let pieces = MIN_PIECES + (MAX_REREADING * source.length) / PIECE_LENGTH;
  const [since, usage] = [performance.now(), process.cpuUsage()];
  const isOverdue = (): boolean =>
    performance.now() - since > MAX_PARSING_MS && process.cpuUsage(usage).user / 1000 > MAX_PARSING_MS;
  const tree = parser.parse((index) => (pieces-- > 0 ? source.slice(index, index + PIECE_LENGTH) : ''), null, {
    progressCallback: isOverdue,
  });
  if (tree && pieces > 0) return tree;
  tree?.delete();
  // A parse that was called off would otherwise be resumed with the next text.
  parser.reset();
  throw new PastLimit('takes too long to parse');
}

/** The caller deletes the tree. */
export async function parsePython(source: string): Promise<Tree> {
  loading ??= loadParser();
  return parseMetered(await loading, source);
}

/** The parser recovers from errors, so what follows a syntax error is still read. */
export async function readPython(code: string): Promise<Program> {
  // Python ends a line, and so a comment, at a lone carriage return; the grammar does not.
  const source = withShortRuns(code.replace(/\r\n?/g, '\n'));
  const tree = await parsePython(source);
  try {
    const facts = emptyProgram('python');
    const root = copy(tree.rootNode, 0);
    if (tree.rootNode.hasError) facts.errorLine = firstError(tree.rootNode).startPosition.row + 1;
    const names = new Names(facts);
    new Reader(source, names).read(root);
    names.restart();
    new Reader(source, names).read(root);
    return facts;
  } finally {
    tree.delete();
  }
}
