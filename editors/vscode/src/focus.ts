import * as vscode from 'vscode';
import { isConfig } from './files';
import type { Subject } from './protocol';

/** Follows which policy the user is looking at: a config file's, or else their workspace folder's. */
export class Focus implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription = vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor));
  /** The last file that was active. Previews and panels do not count. */
  private document?: vscode.TextDocument;

  constructor() {
    this.follow(vscode.window.activeTextEditor);
  }

  get file(): vscode.Uri | undefined {
    return this.document?.isClosed === false ? this.document.uri : undefined;
  }

  get config(): vscode.Uri | undefined {
    return this.document && isConfig(this.document) ? this.file : undefined;
  }

  get folder(): vscode.Uri | undefined {
    return ((this.file && vscode.workspace.getWorkspaceFolder(this.file)) ?? vscode.workspace.workspaceFolders?.[0])
      ?.uri;
  }

  get subject(): Subject | undefined {
    const uri = this.config ?? this.folder;
    return uri && { uri: uri.toString() };
  }

  /** The subject of a command, which a menu may have given. */
  require(given?: vscode.Uri): Subject {
    const subject = given ? { uri: given.toString() } : this.subject;
    if (!subject) {
      throw new Error("open a folder or an agent's config file first");
    }
    return subject;
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private follow(editor?: vscode.TextEditor): void {
    if (editor?.document.uri.scheme === 'file') {
      this.document = editor.document;
    }
    this.changed.fire();
  }
}
