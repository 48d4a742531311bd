// Builds dist/sbx-ls-PLATFORM.vsix, with the server inside, for all six platforms or with --here for this one.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const extension = join(import.meta.dirname, '..');
const repository = join(extension, '..', '..');
const { version } = JSON.parse(readFileSync(join(extension, 'package.json'), 'utf8'));
const systems = { darwin: 'darwin', linux: 'linux', win32: 'windows' };
const processors = { x64: 'amd64', arm64: 'arm64' };

async function bundle() {
  const common = { absWorkingDir: extension, bundle: true, minify: true, target: 'es2022', logLevel: 'warning' };
  const { metafile } = await build({
    ...common,
    metafile: true,
    entryPoints: ['src/extension.ts'],
    outfile: 'out/extension.js',
    platform: 'node',
    external: ['vscode'],
  });
  await build({ ...common, entryPoints: ['src/webview/main.ts'], outfile: 'out/webview.js' });
  writeFileSync(join(extension, 'out', 'THIRD-PARTY.txt'), licences(Object.keys(metafile.inputs)));
}

/** The licences of the packages whose files are in the bundle. */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const texts = [...packages].map((folder) => {
    const name = readdirSync(join(extension, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(extension, folder, name), 'utf8')}`;
  });
  return texts.join('\n\n');
}

function buildServer(system, processor) {
  const bin = join(extension, 'bin');
  rmSync(bin, { recursive: true, force: true });
  const flags = `-s -w -X github.com/sbx-ls/sbx-ls/internal/version.stamped=${version}`;
  execFileSync('go', ['build', '-trimpath', '-ldflags', flags, '-o', `${bin}/`, './cmd/sbx-ls'], {
    cwd: repository,
    env: { ...process.env, CGO_ENABLED: '0', GOOS: systems[system], GOARCH: processors[processor] },
    stdio: 'inherit',
  });
}

const { values } = parseArgs({ options: { here: { type: 'boolean' } } });
await bundle();
copyFileSync(join(repository, 'LICENSE'), join(extension, 'LICENSE'));
mkdirSync(join(repository, 'dist'), { recursive: true });
for (const system of values.here ? [process.platform] : Object.keys(systems)) {
  for (const processor of values.here ? [process.arch] : Object.keys(processors)) {
    buildServer(system, processor);
    const target = `${system}-${processor}`;
    await createVSIX({
      cwd: extension,
      target,
      dependencies: false,
      packagePath: join(repository, 'dist', `sbx-ls-${target}.vsix`),
    });
  }
}
