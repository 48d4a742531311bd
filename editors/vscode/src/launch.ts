// How the server's process is started. Every setting read here has the scope "machine", which a workspace cannot set.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { inert, messageOf } from './messages';

const setting = (name: string) => vscode.workspace.getConfiguration('sbx-ls').get(name, '').trim();
const expandHome = (path: string) => path.replace(/^~(?=[\\/])/, homedir);

export const remoteAddress = () => setting('remote.address');

/** A token belongs to one address, so that changing the address never sends it elsewhere. */
const tokenKey = (address: string) => `token ${address}`;

export async function askForToken(secrets: vscode.SecretStorage): Promise<void> {
  const address = remoteAddress();
  if (!address) {
    throw new Error('set sbx-ls.remote.address first: a token is kept for one address');
  }
  const prompt = inert(`The token of the backend at ${address}. Leave it empty to forget it.`);
  const token = (
    await vscode.window.showInputBox({ title: 'Remote Token', prompt, password: true, ignoreFocusOut: true })
  )?.trim();
  if (token !== undefined) {
    await (token ? secrets.store(tokenKey(address), token) : secrets.delete(tokenKey(address)));
  }
}

function serverArguments(): string[] {
  const [address, authorities] = [remoteAddress(), setting('remote.caFile')];
  if (!address) {
    return ['serve'];
  }
  const tls = vscode.workspace.getConfiguration('sbx-ls').get('remote.tls', false);
  return ['connect', `--tls=${String(tls)}`, `--tls-ca=${expandHome(authorities)}`, '--', address];
}

/** Starts the server, or throws an error that names the remedy. */
export async function launch(context: vscode.ExtensionContext): Promise<ChildProcessWithoutNullStreams> {
  const named = expandHome(setting('server.path'));
  const program = named || context.asAbsolutePath(process.platform === 'win32' ? 'bin/sbx-ls.exe' : 'bin/sbx-ls');
  const token = remoteAddress() && (await context.secrets.get(tokenKey(remoteAddress())));
  const env = token ? { ...process.env, SBX_LS_TOKEN: token } : process.env;
  try {
    // Started from home, a relative name cannot lead to a program in the workspace.
    const child = spawn(program, serverArguments(), { cwd: homedir(), env, windowsHide: true });
    await once(child, 'spawn');
    return child;
  } catch (cause) {
    const problem =
      (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'was not found' : `cannot be run (${messageOf(cause)})`;
    const remedy = named
      ? 'Correct the setting sbx-ls.server.path, or clear it to use the bundled server'
      : `Install the .vsix for ${process.platform}-${process.arch}, or name a binary in the setting sbx-ls.server.path`;
    throw new Error(`${program} ${problem}. ${remedy}`, { cause });
  }
}
