import { readFileSync } from 'node:fs';

/** The `tools/call` params that a file in the form of `everyday-calls.txt` holds. */
export function everydayCalls(file = new URL('everyday-calls.txt', import.meta.url)) {
  const [, ...groups] = readFileSync(file, 'utf8').split(/^## /m);
  return groups.flatMap((group) => {
    const [heading, ...lines] = group.split(/\r?\n/).filter(Boolean);
    const [name, key] = heading.split(' ');
    return lines.map((line) => ({ name, arguments: key ? { [key]: line.replaceAll('⏎', '\n') } : JSON.parse(line) }));
  });
}
