import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import {
  type ClientCapabilities,
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
} from 'vscode-languageclient/node';
import { selector } from './files';
import { messageOf } from './messages';

/** A program that is not our server may never answer. */
const startTimeoutMs = 30_000;

/** How long a process that failed to initialize has to exit and say why. */
const lastWordsMs = 1_000;

const after = (ms: number, cause: string) => new Promise<string>((resolve) => setTimeout(resolve, ms, cause).unref());

/** Logs what a process says, and resolves to the cause of its exit. */
function watch(child: ChildProcessWithoutNullStreams, log: vscode.LogOutputChannel): Promise<string> {
  let lastWords = '';
  createInterface(child.stderr).on('line', (line) => {
    log.warn(line);
    lastWords = /^(?:sbx-ls|panic|fatal error): (.*)/.exec(line)?.[1] ?? lastWords;
  });
  return new Promise((resolve) => {
    child.on('close', (code, signal) => resolve(lastWords || `it ended with ${signal ?? `exit code ${String(code)}`}`));
  });
}

/** The connection to one process of the server. Restarts and messages about failures are left to Server. */
export class Client extends LanguageClient {
  /** Resolves to the cause when the process has ended. */
  readonly exited: Promise<string>;

  constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    log: vscode.LogOutputChannel,
    settings: () => object,
  ) {
    super('sbx-ls', 'sbx-ls', () => Promise.resolve({ reader: child.stdout, writer: child.stdin }), {
      documentSelector: selector,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({ ...settings(), restricted: !vscode.workspace.isTrusted }),
      initializationFailedHandler: () => false,
      middleware: {
        workspace: { configuration: ({ items }) => items.map(settings) },
        // VS Code outlines JSON itself, and would show both outlines.
        provideDocumentSymbols: (document, token, next) =>
          document.languageId.startsWith('json') ? undefined : next(document, token),
      },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
    this.exited = watch(child, log);
    this.registerFeature({
      fillClientCapabilities(capabilities: ClientCapabilities) {
        // Pushed findings also reach the tabs that are not visible.
        capabilities.experimental = {
          'sbx-ls': { prompt: true, previews: true, terminal: true, push: true, suggest: true },
        };
      },
      initialize() {},
      getState: () => ({ kind: 'static' }),
      clear() {},
    });
  }

  /** Starts, or ends the process and throws the most telling cause. */
  async startOrExplain(): Promise<void> {
    const started = this.start().then(
      () => undefined,
      (error: unknown) => after(lastWordsMs, messageOf(error)),
    );
    const failure = await Promise.race([started, this.exited, after(startTimeoutMs, 'it does not answer')]);
    if (failure !== undefined) {
      this.child.kill();
      throw new Error(failure);
    }
  }

  async close(): Promise<void> {
    await this.stop().catch((error: unknown) => this.warn(messageOf(error)));
    this.child.kill();
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
