// Wires the parts together. VS Code can activate by language but not by file name, so activation
// only registers them: the server starts for one of our files, or for a command.
import * as vscode from 'vscode';
import { askAboutFile, askWhatIsAllowed } from './can';
import { scheme, TextPreviews } from './documents';
import { highlightToml, isConfig, isOurs, workspaceHasConfig } from './files';
import { Focus } from './focus';
import { openAgents, openGuarded } from './guarded';
import { askForToken } from './launch';
import { complain, messageOf } from './messages';
import { PermissionsPanel } from './permissions';
import { Runner } from './run';
import { Server } from './server';
import { Status } from './status';
import { showRunsInTerminals } from './terminal';

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (active = new Server(context));
  const focus = new Focus();
  const status = new Status(server, focus);
  const permissions = new PermissionsPanel(server, focus, context.extensionUri);
  const texts = new TextPreviews(server);
  const runner = new Runner(server, focus, context.workspaceState);
  showRunsInTerminals(server);
  server.on('show', ({ uri, view }) => (view === 'explain' ? permissions.show({ uri }) : texts.show(view, { uri })));

  const commands = register({
    showPermissions: (uri) => permissions.show(focus.require(uri)),
    showProfile: (uri) => texts.show('sbpl', focus.require(uri)),
    showDiff: () => texts.show('diff', focus.require()),
    run: (uri) => runner.run(focus.require(uri), false),
    runHardened: () => runner.run(focus.require(), true),
    can: () => askWhatIsAllowed(server, focus.require()),
    canAccess: (uri) => askAboutFile(server, focus, uri),
    harden: () => server.execute('harden', focus.require()),
    audit: () => server.execute('audit', { ...focus.require(), show: true }),
    choose: () => status.choose(),
    openGlobalConfig: () => openGuarded(server, { scope: 'global', kind: 'config' }),
    openAgents: () => openAgents(server, focus.folder),
    setToken: () => askForToken(context.secrets),
    restart: () => server.restart(),
  });
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, texts);
  context.subscriptions.push(
    focus,
    status,
    provider,
    ...commands,
    ...followSettings(server, context),
    startWhenNeeded(server),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

/** The names start with `sbx.`, because the server's own commands are registered under `sbx-ls.`. */
function register(commands: Record<string, (uri?: vscode.Uri) => unknown>): vscode.Disposable[] {
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`sbx.${name}`, async (given: unknown) => {
      try {
        await command(given instanceof vscode.Uri ? given : undefined);
      } catch (error) {
        complain(`sbx-ls: ${messageOf(error)}`);
      }
    }),
  );
}

function followSettings(server: Server, context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.reload()),
    context.secrets.onDidChange(() => server.reload()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration('sbx-ls.server') || change.affectsConfiguration('sbx-ls.remote')) {
        await server.reload();
      } else if (change.affectsConfiguration('sbx-ls')) {
        await server.sendSettings();
      }
    }),
  ];
}

function startWhenNeeded(server: Server): vscode.Disposable {
  async function opened(document: vscode.TextDocument): Promise<void> {
    if (isOurs(document)) {
      const configs = vscode.workspace.textDocuments.filter(isConfig).flatMap(({ uri }) => [uri.fsPath, uri.path]);
      await Promise.all([
        vscode.commands.executeCommand('setContext', 'sbx.configs', configs),
        highlightToml(document),
        server.start(),
      ]);
    }
  }
  if (workspaceHasConfig()) {
    void server.start();
  }
  vscode.workspace.textDocuments.forEach((document) => void opened(document));
  return vscode.workspace.onDidOpenTextDocument(opened);
}
