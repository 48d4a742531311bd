import * as vscode from 'vscode';
import type { Server } from './server';

const ctrlC = '\x03';

/** A terminal that shows one run after another. */
class RunTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private readonly terminal = vscode.window.createTerminal({
    name: 'Sandbox',
    iconPath: new vscode.ThemeIcon('shield'),
    pty: this,
    isTransient: true,
  });
  /** Output waits here until the terminal has opened. */
  private backlog?: string[] = [];
  /** The run that it shows, while that lasts. */
  token?: string;
  closed = false;

  constructor(private readonly cancel: (token: string) => void) {}

  begin(token: string, title: string): void {
    this.write(`${this.backlog ? '' : '\n'}\x1b[0;1m$ ${title.replace(/\p{Cc}/gu, ' ')}\x1b[0m\n`);
    this.token = token;
    this.terminal.show();
  }

  write(text: string): void {
    if (this.backlog) {
      this.backlog.push(text);
    } else {
      this.written.fire(text.replaceAll('\n', '\r\n'));
    }
  }

  open(): void {
    const waiting = this.backlog?.join('') ?? '';
    this.backlog = undefined;
    this.write(waiting);
  }

  handleInput(keys: string): void {
    if (this.token && keys.includes(ctrlC)) {
      this.cancel(this.token);
    }
  }

  close(): void {
    this.closed = true;
    this.handleInput(ctrlC);
  }
}

/** Shows each run in a terminal that is free, or in a new one. */
export function showRunsInTerminals(server: Server): void {
  let terminals: RunTerminal[] = [];
  const showing = (token?: string) => terminals.find((terminal) => terminal.token === token);
  const cancel = (token: string) => void server.notify('window/workDoneProgress/cancel', { token });

  server.on('runStarted', ({ token, title }) => {
    terminals = terminals.filter((terminal) => !terminal.closed);
    if (!showing(undefined)) {
      terminals.push(new RunTerminal(cancel));
    }
    showing(undefined)?.begin(token, title);
  });
  server.on('output', ({ token, text }) => showing(token)?.write(text));
  server.on('runEnded', ({ token }) => delete showing(token)?.token);
  server.onStopped(() => {
    for (const terminal of terminals.filter(({ token }) => token)) {
      terminal.write('\nsbx-ls: the server stopped during this run\n');
      delete terminal.token;
    }
  });
}
