import type { Reference } from './facts.ts';

const STARTER: RegExp = /^(?:subprocess\.|child_process\.(?:exec|execFile|spawn)(?:Sync)?$)/;
/** Tools that test, check, build or describe the project at hand. */
const ROUTINE_COMMAND: RegExp =
  /^(?:(?:python3? -m )?(?:pytest|unittest|mypy|ruff|black|flake8|pylint|pip3? (?:install|list|show|freeze))|git (?:status|diff|log|show|blame|rev-parse|rev-list|describe|ls-files)|(?:npm|pnpm|yarn) (?:test|ci|ls|run (?:test|build|lint|typecheck))|(?:npx )?(?:tsc|eslint|prettier|jest|vitest)|(?:cargo|go) (?:test|build|check|vet|clippy|fmt)|ls|pwd|df|du|wc|grep)(?: |$)/;
/** With further words, these could change something or run anything. */
const ROUTINE_AS_IT_STANDS: RegExp =
  /^(?:(?:node|npm|pnpm|yarn|python3?|pip3?|git|cargo|rustc|java|gcc|clang|nvcc|make|cmake|docker) --version|(?:node|npm) -v|which [\w+-]+|nvidia-smi|git (?:branch(?: -[arv]+| --show-current)?|remote(?: -v)?|tag)|make(?: (?:all|build|check|lint|test))?|(?:npm|pnpm|yarn) install)$/;
/** Nothing that a shell acts on, no address, and no option that names a program or a file to write. */
const PLAIN_WORDS: RegExp = /^(?:[\w ./=,~^-]|::)*$/;
/** As in `numpy>=2`, `uvicorn[standard]` and `--format=%h`: plain enough where no shell reads them. */
const PLAIN_IN_A_LIST: RegExp = /[<>%*[\]]/g;
const REDIRECTING_OPTION: RegExp =
  / --?(?:\w{0,8}exec|output(?!-format)|config|script-shell|node-options|\w{0,8}-?index-url)/;
/** Not `executable`, `env` or `input`, which change what runs. */
const HARMLESS_KEYWORD: RegExp =
  /^(?:capture_output|check|cwd|encoding|errors|maxBuffer|shell|stderr|stdio|stdout|text|timeout|universal_newlines|windowsHide)$/;
const MAX_COMMAND_LENGTH: number = 1024;

/** Whether this call starts an everyday development tool, with every word of the command written out. */
export function startsRoutineProcess({ name, args = [] }: Reference): boolean {
  const [first, ...options] = args;
  if (!STARTER.test(name) || !first || first.keyword !== undefined) return false;
  const command = first.text ?? first.words?.join(' ') ?? '';
  const meetsShell =
    !first.words || /(?:\.exec(?:Sync)?|\.get\w+)$/.test(name) || options.some(({ keyword }) => keyword === 'shell');
  return (
    command.length <= MAX_COMMAND_LENGTH &&
    (ROUTINE_COMMAND.test(command) || ROUTINE_AS_IT_STANDS.test(command)) &&
    PLAIN_WORDS.test(meetsShell ? command : command.replace(PLAIN_IN_A_LIST, '')) &&
    !REDIRECTING_OPTION.test(command) &&
    options.every(({ keyword = '' }) => HARMLESS_KEYWORD.test(keyword))
  );
}
