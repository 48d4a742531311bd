// A user's home folder, with real VS Code (code-server) and the built .vsix installed in it.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { createVSIX } from '@vscode/vsce';

export const repository = join(import.meta.dirname, '..', '..', '..');

const quietSettings = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
  'window.commandCenter': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** Ends a process and its descendants, and reports whether it was running. */
function killGroup({ pid, exitCode, signalCode }: ChildProcess): boolean {
  return pid !== undefined && exitCode === null && signalCode === null && process.kill(-pid, 'SIGKILL');
}

export class Machine {
  // Not under /tmp, which most policies make writable.
  readonly home = realpathSync(mkdtempSync('/var/tmp/sbx-vscode-'));
  readonly workspace = join(this.home, 'src', 'shop');
  readonly password = randomUUID();
  private readonly env = { PATH: process.env.PATH, HOME: this.home, PASSWORD: this.password, EXTENSIONS_GALLERY: '{}' };
  // conda-forge's code-server would otherwise keep extensions in its own installation.
  private readonly ownExtensions = ['--extensions-dir', join(this.home, '.extensions')];
  private readonly children: ChildProcess[] = [];
  private settings: object = quietSettings;

  /** Names start at the workspace, or at home with `~/`. */
  constructor(files: Record<string, string>) {
    this.write('~/.codex/config.toml', `[projects."${this.workspace}"]\ntrust_level = "trusted"\n`);
    for (const [name, content] of Object.entries(files)) {
      this.write(name, content);
    }
    this.configure({});
    execFileSync('git', ['init', '-q', this.workspace], { env: this.env });
  }

  path(name: string): string {
    return name.startsWith('~/') ? join(this.home, name.slice(2)) : join(this.workspace, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name: string, content: string, mode = 0o644): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, { mode });
  }

  /** Changes the user's settings. Those of the scope "machine" are read from the second file. */
  configure(settings: object): void {
    this.settings = { ...this.settings, ...settings };
    for (const folder of ['User', 'Machine']) {
      this.write(`~/.local/share/code-server/${folder}/settings.json`, JSON.stringify(this.settings));
    }
  }

  /** Installs the extension, and returns the address of VS Code. */
  async serve(): Promise<string> {
    this.install(join(repository, 'dist', `sbx-ls-${process.platform}-${process.arch}.vsix`));
    const flags = ['--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    return `http://${await this.listen('code-server', [...this.ownExtensions, ...flags])}`;
  }

  /** Installs an extension that claims and highlights all TOML, as the popular ones do. */
  async installTomlExtension(): Promise<void> {
    const contributes = {
      languages: [{ id: 'toml', extensions: ['.toml'], aliases: ['TOML'] }],
      grammars: [{ language: 'toml', scopeName: 'source.toml', path: 'toml.json' }],
    };
    const manifest = {
      name: 'toml',
      publisher: 'test',
      version: '1.0.0',
      engines: { vscode: '^1.91.0' },
      files: ['toml.json'],
      contributes,
    };
    this.write('~/toml/package.json', JSON.stringify(manifest));
    this.write('~/toml/toml.json', JSON.stringify({ scopeName: 'source.toml', patterns: [] }));
    const packagePath = this.path('~/toml.vsix');
    await createVSIX({
      cwd: this.path('~/toml'),
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
    });
    this.install(packagePath);
  }

  private install(vsix: string): void {
    execFileSync('code-server', [...this.ownExtensions, '--install-extension', vsix], { env: this.env });
  }

  /** Starts a server, which lasts until `destroy`, and returns the loopback address that it reports. */
  listen(program: string, args: string[]): Promise<string> {
    const child = spawn(program, args, { env: this.env, detached: true });
    this.children.push(child);
    process.once('exit', () => killGroup(child));
    return new Promise((resolve, reject) => {
      const said: string[] = [];
      for (const stream of [child.stdout, child.stderr]) {
        createInterface(stream).on('line', (line) => {
          said.push(line);
          const address = /127\.0\.0\.1:[1-9]\d*/.exec(line);
          if (address) {
            resolve(address[0]);
          }
        });
      }
      child.on('error', reject).on('close', () => reject(new Error(`${program} ended:\n${said.join('\n')}`)));
    });
  }

  /** The processes of the bundled server, which no other machine's can be mistaken for. */
  servers(): number[] {
    const listing = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
    return listing
      .filter((line) => line.includes(this.home) && line.endsWith('/bin/sbx-ls serve'))
      .map((line) => parseInt(line));
  }

  async destroy(): Promise<void> {
    for (const child of this.children) {
      if (killGroup(child)) {
        await once(child, 'exit');
      }
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
