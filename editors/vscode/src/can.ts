// "Would this be allowed?", for what the user types or a file of the explorer.
import * as vscode from 'vscode';
import type { Focus } from './focus';
import { capitalized, reveal } from './messages';
import type { Answer, Operation, Subject } from './protocol';
import type { Server } from './server';

const questions: (vscode.QuickPickItem & { operations: Operation[]; example: string })[] = [
  {
    label: '$(file) Read or write a path',
    operations: ['read', 'write'],
    example: '~/.ssh/id_ed25519, or a path in the workspace',
  },
  { label: '$(globe) Connect to a host', operations: ['connect'], example: 'example.com:443' },
  { label: '$(terminal) Run a command', operations: ['run'], example: 'git push origin main' },
];

const verdicts: Record<Answer['verdict'], { icon: string; words: string }> = {
  allow: { icon: 'pass', words: 'allowed' },
  deny: { icon: 'circle-slash', words: 'denied' },
  ask: { icon: 'comment-discussion', words: 'the agent asks first' },
  unknown: { icon: 'question', words: 'not known' },
};

export async function askWhatIsAllowed(server: Server, subject: Subject): Promise<void> {
  const title = 'Would This Be Allowed?';
  const question = await vscode.window.showQuickPick(questions, { title });
  const target = question && (await vscode.window.showInputBox({ title, placeHolder: question.example }))?.trim();
  if (target) {
    await showAnswers(server, subject, question.operations, target, target);
  }
}

/** A file is judged by the policy in force in its workspace folder, whichever config is open. */
export async function askAboutFile(server: Server, focus: Focus, file = focus.file): Promise<void> {
  if (!file) {
    throw new Error('open a file, or pick one in the explorer');
  }
  const subject = focus.require(vscode.workspace.getWorkspaceFolder(file)?.uri);
  await showAnswers(server, subject, ['read', 'write'], file.toString(), vscode.workspace.asRelativePath(file));
}

/** Where a folder has several agents, each one answers. */
async function showAnswers(
  server: Server,
  subject: Subject,
  operations: Operation[],
  target: string,
  shown: string,
): Promise<void> {
  const { agent, agents } = await server.execute('posture', subject);
  const isFolder = vscode.workspace.workspaceFolders?.some(({ uri }) => uri.toString() === subject.uri);
  const asked = isFolder && !server.choice.agent && agents.length > 1 ? agents : [agent];
  const items: (vscode.QuickPickItem & Partial<Answer>)[] = [];
  for (const agent of asked) {
    items.push({ label: agent, kind: vscode.QuickPickItemKind.Separator });
    for (const op of operations) {
      const answer = await server.execute('can', { ...subject, agent, op, target });
      const { icon, words } = verdicts[answer.verdict];
      items.push({
        ...answer,
        label: `$(${icon}) ${capitalized(op)}: ${words}`,
        description: answer.from,
        detail: capitalized(answer.reason),
      });
    }
  }
  const picked = await vscode.window.showQuickPick(items, {
    title: shown,
    placeHolder: 'Pick an answer to go to the line that decides it',
  });
  if (picked?.origin) {
    await reveal(picked.origin);
  }
}
