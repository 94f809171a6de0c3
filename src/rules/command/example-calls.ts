import type { ExampleCall } from './effects.ts';

export function running(command: string): ExampleCall {
  return { tool: 'run_command', arguments: { command } };
}

export function reading(path: string): ExampleCall {
  return { tool: 'read_file', arguments: { path } };
}

export function writing(path: string, content: string): ExampleCall {
  return { tool: 'write_file', arguments: { path, content } };
}

export function fetching(url: string): ExampleCall {
  return { tool: 'fetch', arguments: { url } };
}
