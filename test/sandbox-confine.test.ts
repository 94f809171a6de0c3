import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { build } from 'esbuild';
import { describe, expect, it, onTestFinished } from 'vitest';
import { confine } from '../src/sandbox/confine.ts';
import { mayDial, parseHost } from '../src/sandbox/confinement/hosts.ts';
import { officialServer, projectRoot, temporaryFolder } from './support/command.ts';
import { installFromDebian } from './support/debian.ts';
import { canaryFile, copyForOrdinaryUser, hasBubblewrap, isRoot, listener } from './support/sandbox.ts';

const hasRuntimeNeeds =
  hasBubblewrap && (await installFromDebian('socat', ['socat'])) && (await installFromDebian('rg', ['ripgrep']));

function writeTree(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  }
  return root;
}

async function confined(spec, settings, host = {}) {
  const { process: started, release } = await confine({ args: [], env: {}, ...spec }, settings, {
    home: temporaryFolder(),
    env: process.env,
    ...host,
  });
  onTestFinished(release);
  return started;
}

async function printedBy({ command, args, env, cwd }) {
  return JSON.parse((await promisify(execFile)(command, args, { env, cwd })).stdout);
}

/** Prints what each expression gives, or "refused". */
function attemptsProgram(expressions) {
  return `(async () => { const results = [];
    for (const attempt of [${expressions.map((text) => `async () => ${text}`)}]) results.push(await attempt().catch(() => 'refused') ?? 'done');
    console.log(JSON.stringify(results)); })()`;
}

async function attempts(expressions, settings, host) {
  return printedBy(await confined({ command: 'node', args: ['-e', attemptsProgram(expressions)] }, settings, host));
}

const read = (path) => `fs.readFileSync('${path}', 'utf8')`;
const write = (path) => `fs.writeFileSync('${path}', 'new')`;
const get = (port, host = '127.0.0.1') => `(await fetch('http://${host}:${port}')).text()`;

describe.each([
  ['bubblewrap', hasBubblewrap],
  ['sandbox-runtime', hasRuntimeNeeds],
])('a server confined by %s', (backend, isAvailable) => {
  it.skipIf(!isAvailable)(
    'the official filesystem server, rooted at /, reads its one folder and no other',
    async () => {
      const [inside, outside] = [canaryFile(), canaryFile()];
      const spec = { command: 'node', args: [realpathSync(officialServer('filesystem')), '/'] };
      const client = new Client({ name: 'test', version: '1' });
      const started = await confined(spec, { backend, read: [inside.folder] });
      await client.connect(new StdioClientTransport({ ...started, stderr: 'ignore' }));
      onTestFinished(() => client.close());
      const readFile = ({ path }) => client.callTool({ name: 'read_text_file', arguments: { path } });
      expect((await readFile(inside)).content[0].text).toBe(inside.secret);
      expect(await readFile(outside)).toMatchObject({ isError: true });
    },
  );

  it.skipIf(!isAvailable)('has only the paths and variables granted, and no network', async () => {
    const [readable, writable, outside] = [canaryFile(), canaryFile(), await listener()];
    const state = canaryFile(writeTree(join(writable.folder, 'a/state'), { log: '' }));
    const settings = { backend, read: [readable.folder], write: [writable.folder], env: ['NAMED'] };
    const host = { home: state.folder, env: { ...process.env, NAMED: 'passed', OTHER: 'kept' } };
    const tried = [
      read(readable.path),
      write(readable.path),
      write(writable.path),
      read(state.path),
      get(outside.port),
    ];
    const results = await attempts([...tried, '[process.env.NAMED, process.env.OTHER]'], settings, host);
    expect(results).toEqual([readable.secret, 'refused', 'done', 'refused', 'refused', ['passed', null]]);
    expect([readFileSync(writable.path, 'utf8'), outside.connections]).toEqual(['new', 0]);
  });
});

describe.skipIf(!hasBubblewrap)('a confined server', () => {
  it('reaches the listed hosts and ports, with no proxy setting, and no others', async () => {
    const [listed, named, unlisted] = [await listener(), await listener(), await listener()];
    const network = [`127.0.0.1:${listed.port}`, `localhost:${named.port}`, 'never-dialled.test'];
    const tried = [get(listed.port), get(named.port, 'localhost'), get(unlisted.port)];
    const lookUp = `(await dns.promises.lookup('never-dialled.test')).address`;
    const results = await attempts([...tried, lookUp], { network });
    expect(results).toEqual(['reached', 'reached', 'refused', expect.stringMatching(/^127\.77\./)]);
    expect(unlisted.connections).toBe(0);
  });

  it.skipIf(!isRoot)('is confined by an ordinary user as it is by root', async () => {
    const { node, script, user } = copyForOrdinaryUser();
    const [granted, outside, listed, unlisted] = [canaryFile(), canaryFile(), await listener(), await listener()];
    const driver = join(dirname(script), 'driver.js');
    const entryPoints = [join(projectRoot, 'src/sandbox/confine.ts')];
    await build({ entryPoints, outfile: driver, bundle: true, format: 'esm', platform: 'node' });
    const tried = [read(granted.path), read(outside.path), get(listed.port), get(unlisted.port)];
    const call = [
      { command: node, args: ['-e', attemptsProgram(tried)], env: {} },
      { read: [granted.folder], network: [`127.0.0.1:${listed.port}`, 'never-dialled.test'] },
      { home: join(granted.folder, 'state'), env: { PATH: '/usr/bin:/bin' } },
    ];
    const code = `import { confine } from '${driver}'; import { spawn } from 'node:child_process';
      const { process: { command, args, env }, release } = await confine(...${JSON.stringify(call)});
      spawn(command, args, { env, stdio: 'inherit' }).on('exit', release);`;
    const options = { ...user, cwd: '/', env: {} };
    const { stdout } = await promisify(execFile)(node, ['--input-type=module', '-e', code], options);
    expect(JSON.parse(stdout)).toEqual([granted.secret, 'refused', 'reached', 'refused']);
  });

  it('cannot uncover the state folder or a hidden file, even with / granted', async () => {
    const [writable, config] = [canaryFile(), canaryFile()];
    const state = canaryFile(writeTree(join(writable.folder, 'a/state'), { log: '' }));
    const move = `fs.renameSync('${writable.folder}/a', '${writable.folder}/b')`;
    const settings = { read: ['/'], write: [writable.folder] };
    const tried = [read(writable.path), read(state.path), move, `${read(config.path)} || Promise.reject()`];
    const results = await attempts(tried, settings, { home: state.folder, hidden: [config.path] });
    expect(results).toEqual([writable.secret, 'refused', 'refused', 'refused']);
  });

  it("starts from a project with no grant, and sees its code but not its secrets or a link's target", async () => {
    const outside = canaryFile();
    const project = writeTree(temporaryFolder(), {
      'package.json': '{}',
      '.env': 'KEY=1',
      'node_modules/dependency/index.js': 'module.exports = 1',
      'part.js': 'module.exports = 2',
      'server.js': `const seen = ['/.env', '/lib/canary.txt'].map((path) => require('fs').existsSync(__dirname + path));
        console.log(JSON.stringify([require('dependency'), require('./part.js'), ...seen]))`,
    });
    symlinkSync(outside.folder, join(project, 'lib'));
    const started = await confined({ command: 'node', args: ['server.js'], cwd: project }, {});
    expect(await printedBy(started)).toEqual([1, 2, false, false]);
    expect(await printedBy(started)).toEqual([1, 2, false, false]);
  });

  it('starts through npx when the project has the package', async () => {
    const spec = { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory'], cwd: projectRoot };
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ ...(await confined(spec, {})), stderr: 'ignore' }));
    onTestFinished(() => client.close());
    expect((await client.listTools()).tools).not.toEqual([]);
  });

  it('starts through npx from a registry, whose install scripts never run', async () => {
    const folder = temporaryFolder();
    const scripts = { postinstall: `touch ${folder}/ran` };
    const manifest = { name: 'some-server', version: '1.0.0', bin: { 'some-server': 'main.js' }, scripts };
    const main = '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))';
    writeTree(folder, { 'package/package.json': JSON.stringify(manifest), 'package/main.js': main });
    const archive = execFileSync('tar', ['cz', 'package'], { cwd: folder });
    const registry = createServer(({ url, headers }, response) => {
      const dist = {
        tarball: `http://${headers.host}/a.tgz`,
        shasum: createHash('sha1').update(archive).digest('hex'),
      };
      const listing = {
        name: manifest.name,
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': { ...manifest, dist } },
      };
      response.end(url.endsWith('.tgz') ? archive : JSON.stringify(listing));
    });
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void registry.close());
    const env = {
      PATH: process.env.PATH,
      HOME: folder,
      npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
    };
    const started = await confined({ command: 'npx', args: ['-y', 'some-server', 'a b'], cwd: folder }, {}, { env });
    expect(await printedBy(started)).toEqual(['a b']);
    expect(existsSync(join(folder, 'ran'))).toBe(false);
  });

  it('leaves nothing after its release, and sweeps up after a gateway that was killed', async () => {
    const home = writeTree(temporaryFolder(), { 'sandbox/cells/99999999-old/hosts': '' });
    const spec = { command: 'node', args: [], env: {} };
    await (await confine(spec, { network: ['localhost:1'] }, { home, env: process.env })).release();
    expect(readdirSync(join(home, 'sandbox/cells'))).toEqual([]);
  });

  it('is refused, with the reason, where bubblewrap is missing or does not confine', async () => {
    const start = (PATH) => confined({ command: process.execPath }, {}, { env: { PATH } });
    await expect(start(temporaryFolder())).rejects.toThrow('install the package "bubblewrap"');
    const hollow = writeTree(temporaryFolder(), {
      bwrap: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    });
    await expect(start(hollow)).rejects.toThrow('the self-test failed (it read a file outside)');
  });

  it('is refused a path that is absent or in the state folder', async () => {
    const home = temporaryFolder();
    await expect(confined({ command: 'node' }, { read: [join(home, 'x')] })).rejects.toThrow('does not exist');
    await expect(confined({ command: 'node' }, { read: [home] }, { home })).rejects.toThrow('state folder');
  });
});

describe('a listed host', () => {
  it.each(['https://a.test', '*.a.test', 'a.test:70000', 'a.test\n127.0.0.1 b', ''])('cannot be %j', (entry) => {
    expect(() => parseHost(entry)).toThrow('is not a host');
  });

  it('may lead to this machine only when it says so itself', () => {
    for (const address of ['127.0.0.1', '::1', '::ffff:127.0.0.1', '0.0.0.0', 'fe80::1']) {
      expect(mayDial('a.test', address)).toBe(false);
    }
    expect([mayDial('a.test', '192.0.2.1'), mayDial('localhost', '::1')]).toEqual([true, true]);
  });
});
