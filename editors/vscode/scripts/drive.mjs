// Runs a TypeScript file of test/, which Node 20 cannot load as it is.
import { join } from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = join(import.meta.dirname, '..', 'out', 'drive.mjs');
await build({
  entryPoints: [process.argv[2]],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  sourcemap: 'inline',
});
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile));
