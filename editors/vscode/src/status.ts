import * as vscode from 'vscode';
import { coalesce } from './coalesce';
import type { Focus } from './focus';
import { messageOf, nameOf } from './messages';
import type { Choice, Posture } from './protocol';
import type { Server } from './server';

interface Switch {
  key: keyof Choice;
  label: string;
  /** What leaving it unset means. */
  unset: string;
  values: string[];
}

function switches(posture?: Posture): Switch[] {
  const agents = new Set([...(posture?.agents ?? []), 'codex', 'claude', 'srt', 'portable']);
  return [
    { key: 'agent', label: 'Agent', unset: 'The one configured here', values: [...agents] },
    { key: 'profile', label: 'Codex profile', unset: 'None', values: posture?.profiles ?? [] },
    { key: 'os', label: 'Target OS', unset: 'This machine', values: ['linux', 'macos'] },
    {
      key: 'accessMode',
      label: 'Access mode',
      unset: 'As the config says',
      values: ['read-only', 'current', 'full-access'],
    },
  ];
}

const hints: Record<string, string> = {
  'read-only': 'no writes; asks for more',
  current: 'writes in the workspace, with network',
  'full-access': 'no sandbox, and never asks',
};

/** The posture in the status bar, and the menu behind it. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('posture', vscode.StatusBarAlignment.Left, -10);
  private posture?: Posture;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    this.item.name = 'Sandbox Posture';
    const refresh = coalesce(() => this.refresh());
    server.on('stale', refresh);
    server.onStopped(() => this.show('$(warning) sbx-ls stopped', 'Click to restart it', 'sbx.restart'));
    focus.onDidChange(() => server.running && refresh());
  }

  async choose(): Promise<void> {
    const { choice } = this.server;
    const items = switches(this.posture).map((one) => ({
      label: one.label,
      description: nameOf(choice[one.key]) || one.unset,
      act: () => this.chooseValue(one),
    }));
    const reset = { label: '$(discard) Reset All', act: () => this.server.choose() };
    const preview = {
      label: '$(shield) Show Effective Permissions',
      act: () => vscode.commands.executeCommand('sbx.showPermissions'),
    };
    const picked = await vscode.window.showQuickPick(
      [...items, ...(this.overrides().length > 0 ? [reset] : []), preview],
      {
        title: 'Sandbox',
        placeHolder: 'Try the policy another way, in this window. No file changes.',
      },
    );
    await picked?.act();
  }

  dispose(): void {
    this.item.dispose();
  }

  private async chooseValue({ key, label, unset, values }: Switch): Promise<void> {
    const items = ['', ...values].map((value) => ({
      label: `$(${value === this.server.choice[key] ? 'check' : 'blank'}) ${nameOf(value) || unset}`,
      description: key === 'accessMode' ? hints[value] : undefined,
      value,
    }));
    const placeHolder = key === 'agent' ? 'An open config file always answers for its own agent' : undefined;
    const picked = await vscode.window.showQuickPick(items, { title: label, placeHolder });
    if (picked) {
      await this.server.choose({ [key]: picked.value });
    }
  }

  private overrides(): string[] {
    const { agent, profile, os, accessMode } = this.server.choice;
    return [this.focus.config ? '' : agent, profile, os, accessMode].filter(Boolean).map(nameOf);
  }

  private async refresh(): Promise<void> {
    const { subject } = this.focus;
    const chosen = this.overrides().length > 0 ? ` (as ${this.overrides().join(', ')})` : '';
    this.posture = undefined;
    if (!subject) {
      this.item.hide();
      return;
    }
    try {
      const { agent, agents, posture, summary, workspace } = (this.posture = await this.server.execute(
        'posture',
        subject,
      ));
      const whose = agents.length > 1 ? `${nameOf(agent)}: ` : '';
      this.show(`$(shield) ${whose}${posture}${chosen}`, `${nameOf(agent)} in ${workspace}\n${summary}`, 'sbx.choose');
    } catch (error) {
      // A choice that fails stays in sight, so that it can be undone.
      if (chosen && this.server.running) {
        this.show(`$(warning) No policy${chosen}`, messageOf(error), 'sbx.choose');
      } else if (this.server.running) {
        this.item.hide();
      }
    }
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command }).show();
  }
}
