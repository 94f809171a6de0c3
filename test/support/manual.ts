import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { projectRoot } from './command.ts';

export const read = (path) => readFileSync(join(projectRoot, path), 'utf8');

export const markdownIn = (folder) =>
  readdirSync(join(projectRoot, folder))
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file));

export const pages = [...markdownIn('.'), ...markdownIn('docs')];

/** The fenced blocks and code spans of a page in reading order, those in lists and tables too. */
function codeOf(page) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (token.type === 'code' || token.type === 'codespan') found.push(token);
  });
  return found;
}

export const blocksOf = (page, language) =>
  codeOf(page)
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);

const isOtherYaml = (code) =>
  /^# (?!yaml-language)\S*(?<!gatehouse)\.ya?ml\b|^(?:on|jobs|steps|services):|^ *- (?:run|uses):/m.test(code);

/** A YAML block is a configuration unless it is a workflow or its first line names another file. */
export const configsOf = (page) => blocksOf(page, 'yaml').filter((code) => !isOtherYaml(code));

function linesOf({ type, lang, text }) {
  if (type === 'codespan') return /^gatehouse \S/.test(text) ? [text] : [];
  const lines = text.replace(/ *\\\n */g, ' ').split('\n');
  if (lang === 'console') return lines.flatMap((line) => /^\$ (.*)/.exec(line)?.[1] ?? []);
  if (lang === 'yaml') return lines.flatMap((line) => /^ *(?:- )?run: (.*)/.exec(line)?.[1] ?? []);
  return ['sh', 'bash', 'shell'].includes(lang) ? lines : lines.filter((line) => line.startsWith('gatehouse '));
}

/** Each line of a page that starts `gatehouse`, or makes a folder for one that does, without its comment. */
export const commandsOf = (page) =>
  codeOf(page).flatMap((token) =>
    linesOf(token)
      .map((line) => line.replace(/(?:^| +)# .*$/, ''))
      .filter((line) => /(?:^| )gatehouse |^mkdir /.test(line))
      .map((line) => ({ line, isInProse: token.type === 'codespan' })),
  );
