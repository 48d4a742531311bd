import * as vscode from 'vscode';
import type { Focus } from './focus';
import { inert } from './messages';
import type { Prompt, Subject } from './protocol';
import type { Server } from './server';

const historyLength = 30;

const quoted = (word: string) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`);

/** Asks what to run, offering earlier commands and the project's own. */
export class Runner {
  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly state: vscode.Memento,
  ) {
    server.onPrompt = (prompt) => this.answer(prompt);
  }

  async run(subject: Subject, harden: boolean): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      const manage = await vscode.window.showWarningMessage(
        'sbx-ls runs nothing in an untrusted workspace.',
        'Manage Workspace Trust',
      );
      await (manage && vscode.commands.executeCommand('workbench.trust.manage'));
      return;
    }
    const line = await this.askForCommand(subject, harden ? 'Run in Sandbox with Secrets Hidden' : 'Run in Sandbox');
    if (line) {
      await this.server.execute('run', { ...subject, command: ['sh', '-c', line], harden, show: true });
    }
  }

  private async answer({ kind, title }: Prompt): Promise<string | undefined> {
    if (kind === 'command') {
      return this.askForCommand(this.focus.require(), title);
    }
    return vscode.window.showInputBox({ title: inert(title), placeHolder: '~/src/project', ignoreFocusOut: true });
  }

  private async askForCommand(subject: Subject, title: string): Promise<string | undefined> {
    const history = this.state.get<string[]>('history', []);
    const { tasks } = await this.server.execute('tasks', subject);
    const own = tasks.map(({ command }) => command.map(quoted).join(' ')).filter((line) => !history.includes(line));
    const line = await pickLine(title, [
      ...history.map((label) => ({ label, description: 'recent', iconPath: new vscode.ThemeIcon('history') })),
      ...own.map((label) => ({ label, description: 'from the project', iconPath: new vscode.ThemeIcon('tools') })),
    ]);
    if (line) {
      await this.state.update('history', [...new Set([line, ...history])].slice(0, historyLength));
    }
    return line;
  }
}

/** A list with free input. Enter takes what was typed, unless the user has moved to a suggestion. */
function pickLine(title: string, suggestions: vscode.QuickPickItem[]): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick();
  Object.assign(picker, {
    title,
    items: suggestions,
    placeholder: 'A shell command, such as: make test',
    ignoreFocusOut: true,
  });
  picker.onDidChangeValue((label) => {
    const typed = { label, iconPath: new vscode.ThemeIcon('play'), alwaysShow: true };
    picker.items = label ? [typed, ...suggestions.filter((item) => item.label !== label)] : suggestions;
  });
  picker.show();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const [picked] = picker.selectedItems;
      // The entry for what was typed may lag behind the input.
      resolve(picked && suggestions.includes(picked) ? picked.label : picker.value.trim());
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
  });
}
