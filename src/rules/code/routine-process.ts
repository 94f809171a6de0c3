import type { Reference } from './facts.ts';

/** Tools that test, check, build or describe the project at hand. */
const ROUTINE_COMMAND: RegExp =
  /^(?:(?:python3? -m )?(?:pytest|unittest|mypy|ruff|black|flake8|pylint|pip3? (?:install|list|show|freeze))|git (?:status|diff|log|show|rev-parse|describe|ls-files)|(?:npm|pnpm|yarn) (?:test|ci|run (?:test|build|lint))|(?:cargo|go) (?:test|build|check|vet))(?: |$)/;
/** Nothing that a shell acts on, no address, and no option that names a program or a file to write. */
const PLAIN_WORDS: RegExp = /^(?:[\w ./=,~-]|::)*$/;
const REDIRECTING_OPTION: RegExp = / --?(?:\w{0,8}exec|output|config|script-shell|node-options|\w{0,8}-?index-url)/;
/** Not `executable`, `env` or `input`, which change what runs. */
const HARMLESS_KEYWORD: RegExp =
  /^(?:capture_output|check|cwd|encoding|errors|shell|stderr|stdout|text|timeout|universal_newlines)$/;
const MAX_COMMAND_LENGTH: number = 1024;

/** Whether this is a `subprocess` call of an everyday development tool, with every word of the command written out. */
export function startsRoutineProcess({ name, args = [] }: Reference): boolean {
  const [first, ...options] = args;
  if (!name.startsWith('subprocess.') || !first || first.keyword !== undefined) return false;
  const command = first.text ?? first.words?.join(' ') ?? '';
  return (
    command.length <= MAX_COMMAND_LENGTH &&
    ROUTINE_COMMAND.test(command) &&
    PLAIN_WORDS.test(command) &&
    !REDIRECTING_OPTION.test(command) &&
    options.every(({ keyword = '' }) => HARMLESS_KEYWORD.test(keyword))
  );
}
