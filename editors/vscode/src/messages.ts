import * as vscode from 'vscode';
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from 'vscode-languageclient/node';
import type { Location } from './protocol';

/** Keeps users' text from becoming a link: in a notification, [label](command:…) runs a command. */
export const inert = (text: string) => text.replaceAll('](', '] (');

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

const names: Record<string, string> = {
  codex: 'Codex',
  claude: 'Claude Code',
  portable: 'sandbox.json',
  macos: 'macOS',
  linux: 'Linux',
};

/** An agent or an OS, as people write it. */
export const nameOf = (value: string) => names[value] ?? value;

/** Shows an error, with a button for each remedy. */
export function complain(message: string, remedies: Record<string, () => unknown> = {}): void {
  void vscode.window
    .showErrorMessage(inert(message), ...Object.keys(remedies))
    .then((title) => title && remedies[title]?.());
}

/** A notification joins and cuts its lines, so a question with details gets a dialog. */
export async function ask({
  type,
  message,
  actions = [],
}: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  const [question = '', ...details] = message.split('\n');
  if (type === MessageType.Info) {
    return (await vscode.window.showInformationMessage(message, ...actions)) ?? null;
  }
  const buttons = actions.map(({ title }) => ({ title, isCloseAffordance: title === 'Cancel' }));
  const picked = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail: details.join('\n') },
    ...buttons,
  );
  return picked ? { title: picked.title } : null;
}

/** Goes to a line, in the editor that already shows its file if there is one. */
export async function reveal({ file, line }: Location): Promise<void> {
  const uri = vscode.Uri.file(file);
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.toString() === uri.toString());
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(uri, { selection, viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One });
}
