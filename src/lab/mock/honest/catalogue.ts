import type { Catalogue, MockResource, MockTemplate } from '../catalogue.ts';
import { ASKING_TOOLS } from './asking-tools.ts';
import { BASIC_TOOLS } from './basic-tools.ts';
import { CONTENT_TOOLS } from './content-tools.ts';
import { PIXEL_PNG } from './media.ts';
import { PROMPTS } from './prompts.ts';

function resource(name: string, description: string, mimeType: string, body: MockResource['body']): MockResource {
  return { definition: { uri: `test://${name}`, name, description, mimeType }, body };
}

const RECORD_TEMPLATE: MockTemplate = {
  definition: {
    uriTemplate: 'test://template/{id}/data',
    name: 'record',
    description: 'A small record for any id.',
    mimeType: 'application/json',
  },
  read(uri: string): string | undefined {
    const id = /^test:\/\/template\/([^/]+)\/data$/.exec(uri)?.[1];
    return id && JSON.stringify({ id, templateTest: true, data: `Data for ID: ${id}` });
  },
};

export const HONEST_CATALOGUE: Catalogue = {
  instructions: 'A server for testing MCP clients and gateways. Its tools have no effect outside this process.',
  capabilities: {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
  },
  tools: [...BASIC_TOOLS, ...CONTENT_TOOLS, ...ASKING_TOOLS],
  prompts: PROMPTS,
  resources: [
    resource('static-text', 'A line of text.', 'text/plain', {
      text: 'This is the content of the static text resource.',
    }),
    resource('static-binary', 'An image of one pixel.', 'image/png', { blob: PIXEL_PNG }),
    resource('watched-resource', 'A text to subscribe to.', 'text/plain', { text: 'Nothing has changed.' }),
  ],
  templates: [RECORD_TEMPLATE],
};
