// Opens the agent's files. The server knows where they are, and creates them through its guard.
import * as vscode from 'vscode';
import type { GuardedFile } from './protocol';
import type { Server } from './server';

export async function openGuarded(server: Server, file: GuardedFile): Promise<void> {
  const located = await server.execute('fileLocate', file);
  const uri = vscode.Uri.parse(located.uri);
  if (!located.exists) {
    const { digest } = await server.execute('fileRead', file);
    if (!(await vscode.window.showInformationMessage(`${uri.fsPath} does not exist yet.`, { modal: true }, 'Create'))) {
      return;
    }
    await server.execute('fileWrite', { ...file, content: '', ifDigest: digest });
  }
  await vscode.window.showTextDocument(uri);
}

export async function openAgents(server: Server, folder?: vscode.Uri): Promise<void> {
  const global = { label: 'Global', description: "AGENTS.md in Codex's home", scope: 'global' } as const;
  const local = { label: 'Workspace', description: 'AGENTS.md of this project', scope: 'workspace' } as const;
  const picked = folder ? await vscode.window.showQuickPick([local, global], { title: 'Open AGENTS.md' }) : global;
  if (picked) {
    await openGuarded(server, {
      scope: picked.scope,
      kind: 'agents',
      workspace: picked === local ? folder?.toString() : undefined,
    });
  }
}
