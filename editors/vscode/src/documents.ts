import * as vscode from 'vscode';
import { messageOf } from './messages';
import type { Subject } from './protocol';
import type { Server } from './server';

export const scheme = 'sbx-ls';

const views = {
  sbpl: { name: 'Seatbelt Profile.sb', comment: ';; ' },
  diff: { name: 'Permission Changes.diff', comment: '' },
};
type TextView = keyof typeof views;

/** The previews that are text, as read-only documents. A URI's authority is the view, and its query the subject. */
export class TextPreviews implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on('stale', () => this.refresh());
    server.onStopped(() => this.refresh());
  }

  /** The diff stays as it is, since it takes git and editing runs nothing. */
  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === scheme && uri.authority === 'sbpl') {
        this.changed.fire(uri);
      }
    }
  }

  async show(view: TextView, subject: Subject): Promise<void> {
    const uri = vscode.Uri.from({ scheme, authority: view, path: `/${views[view].name}`, query: subject.uri });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const view = uri.authority === 'diff' ? 'diff' : 'sbpl';
    try {
      return (await this.server.execute(view, { uri: uri.query })).text;
    } catch (error) {
      return messageOf(error).replace(/^/gm, views[view].comment);
    }
  }
}
