import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { coalesce } from './coalesce';
import type { Focus } from './focus';
import { capitalized, messageOf, reveal } from './messages';
import type { Location, Page, Subject } from './protocol';
import type { Server } from './server';

/** The preview of the effective permissions. It follows edits, and moves on to each config that gets the focus. */
export class PermissionsPanel {
  private shown?: { panel: vscode.WebviewPanel; subject: Subject };
  private readonly refresh = coalesce(() => this.update());

  constructor(
    private readonly server: Server,
    focus: Focus,
    private readonly extension: vscode.Uri,
  ) {
    server.on('stale', this.refresh);
    server.onStopped(() => this.post({ error: 'The server has stopped.' }));
    focus.onDidChange(() => {
      if (this.shown && focus.config) {
        this.shown.subject = { uri: focus.config.toString() };
        this.refresh();
      }
    });
  }

  show(subject: Subject): void {
    this.shown = { panel: this.shown?.panel ?? this.create(), subject };
    this.shown.panel.reveal(undefined, true);
    this.refresh();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      'sbx-ls.permissions',
      'Effective Permissions',
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, enableFindWidget: true, localResourceRoots: [this.extension] },
    );
    panel.webview.html = this.shell(panel.webview);
    panel.webview.onDidReceiveMessage((message: Location | 'ready') =>
      message === 'ready' ? this.refresh() : reveal(message),
    );
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }

  /** The page holds none of the user's text: its script gets that as data, and adds it as text nodes. */
  private shell(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const address = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, path)).toString();
    return `<!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <link rel="stylesheet" href="${address('media/permissions.css')}">
      <body><script nonce="${nonce}" src="${address('out/webview.js')}"></script>`;
  }

  private async update(): Promise<void> {
    if (!this.shown?.panel.visible) {
      return;
    }
    const { subject } = this.shown;
    try {
      const [{ preview }, { files }] = await Promise.all([
        this.server.execute('explain', { ...subject, format: 'json' }),
        this.server.execute('files', subject),
      ]);
      this.post({ permissions: preview, files });
    } catch (error) {
      this.post({ error: capitalized(messageOf(error)) });
    }
  }

  private post(page: Page): void {
    void this.shown?.panel.webview.postMessage(page);
  }
}
