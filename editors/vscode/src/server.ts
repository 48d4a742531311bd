import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import * as vscode from 'vscode';
import { ExecuteCommandRequest, ShowMessageRequest } from 'vscode-languageclient/node';
import { Client } from './client';
import { launch, remoteAddress } from './launch';
import { ask, complain, messageOf } from './messages';
import type { Choice, Commands, Notifications, Prompt } from './protocol';

/** A server that crashes again within this time is left stopped. */
const crashWindowMs = 5 * 60_000;

const defaultChoice: Choice = { agent: '', profile: '', os: '', accessMode: '' };

/** The server's life: it starts on first need, and again after a crash or a change of settings. */
export class Server {
  readonly log = vscode.window.createOutputChannel('sbx-ls', { log: true });
  onPrompt: (prompt: Prompt) => Thenable<string | undefined> = () => Promise.resolve(undefined);

  private readonly listeners: [method: string, listener: (params: never) => unknown][] = [];
  private readonly stopped = new vscode.EventEmitter<void>();
  readonly onStopped = this.stopped.event;
  /** Settles when the latest start has succeeded or failed. */
  private starting?: Promise<void>;
  /** Cleared before we stop it, so that any other exit is a crash. */
  private client?: Client;
  private lastCrash = 0;

  constructor(private readonly context: vscode.ExtensionContext) {}

  get running(): boolean {
    return this.client !== undefined;
  }

  /** The choice is kept by the editor and not in settings, so a repository cannot choose its own sandbox. */
  get choice(): Choice {
    return this.context.workspaceState.get('choice', defaultChoice);
  }

  async choose(change: Partial<Choice> = defaultChoice): Promise<void> {
    await this.context.workspaceState.update('choice', { ...this.choice, ...change });
    await this.sendSettings();
  }

  async sendSettings(): Promise<void> {
    await this.notify('workspace/didChangeConfiguration', { settings: { 'sbx-ls': this.settings() } });
  }

  /** Listens to this and every later process. */
  on<Name extends keyof Notifications>(name: Name, listener: (params: Notifications[Name]) => unknown): void {
    this.listeners.push([`sbx-ls/${name}`, listener]);
  }

  async notify(method: string, params: object): Promise<void> {
    await this.starting;
    await this.client?.sendNotification(method, params);
  }

  async execute<Name extends keyof Commands>(name: Name, argument: Commands[Name][0]): Promise<Commands[Name][1]> {
    await this.start();
    if (!this.client) {
      throw new Error('the server is not running. Use "Sandbox: Restart Server"');
    }
    const params = { command: `sbx-ls.${name}`, arguments: [argument] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, params)) as Commands[Name][1];
  }

  /** Does nothing if it has been started, even if that failed. */
  start(): Promise<void> {
    return (this.starting ??= this.connect());
  }

  async restart(): Promise<void> {
    this.starting = this.stop().then(() => this.connect());
    await this.starting;
  }

  /** Restarts for new settings, unless nothing has needed the server yet. */
  async reload(): Promise<void> {
    if (this.starting) {
      await this.restart();
    }
  }

  async stop(): Promise<void> {
    await this.starting;
    const { client } = this;
    if (client) {
      this.client = undefined;
      this.stopped.fire();
      await client.close();
    }
  }

  private settings(): object {
    return { ...this.choice, silenced: vscode.workspace.getConfiguration('sbx-ls').get('silenced') };
  }

  private async connect(): Promise<void> {
    try {
      await this.initialize(await launch(this.context));
    } catch (error) {
      this.complain(`sbx-ls could not start: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  }

  private async initialize(child: ChildProcessWithoutNullStreams): Promise<void> {
    const client = new Client(child, this.log, () => this.settings());
    for (const method of new Set(this.listeners.map(([name]) => name))) {
      client.onNotification(method, (params: unknown) => this.dispatch(method, params));
    }
    client.onRequest('sbx-ls/prompt', async (prompt: Prompt) => (await this.onPrompt(prompt)) ?? null);
    client.onRequest(ShowMessageRequest.type, ask);
    await client.startOrExplain();
    this.client = client;
    void client.exited.then((cause) => (this.client === client ? this.crashed(cause) : undefined));
    this.dispatch('sbx-ls/stale', {});
  }

  private dispatch(method: string, params: unknown): void {
    for (const [, listener] of this.listeners.filter(([name]) => name === method)) {
      listener(params as never);
    }
  }

  private async crashed(cause: string): Promise<void> {
    this.client = undefined;
    this.stopped.fire();
    const again = Date.now() - this.lastCrash < crashWindowMs;
    this.lastCrash = Date.now();
    if (again) {
      this.complain(
        `sbx-ls crashed again (${cause}), so configs are not being checked. Restart it; if that does not help, report the log.`,
      );
    } else {
      void vscode.window
        .showWarningMessage('sbx-ls crashed and is being restarted.', 'Show Log')
        .then((show) => show && this.log.show());
      await this.restart();
    }
  }

  private complain(message: string): void {
    this.log.error(message);
    complain(message, {
      Restart: () => this.restart(),
      ...(remoteAddress()
        ? { 'Set Token': () => vscode.commands.executeCommand('sbx.setToken') }
        : { 'Show Log': () => this.log.show() }),
      'Open Settings': () => vscode.commands.executeCommand('workbench.action.openSettings', '@ext:sbx-ls.sbx-ls'),
    });
  }
}
