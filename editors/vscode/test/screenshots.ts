// Regenerates docs/images from real VS Code.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Machine, repository } from './machine';
import { launchBrowser, Workbench } from './workbench';

const codexConfig = `default_permissions = "dev"
approval_policy = "on-request"

[permissions.dev]
extends = ":workspace"

[permissions.dev.filesystem]
"~/.cache/shop" = "write"
"~/.aws" = "deny"

[permissions.dev.filesystem.":workspace_roots"]
".env" = "deny"
"docs" = "read"
`;

const claudeSettings = `{
  "sandbox": { "enabled": true },
  "permissions": {
    "allow": ["Bash(make test)"],
    "deny": ["Write(.env)", "Read(~/.ssh/**)"]
  }
}
`;

const machine = new Machine({
  '.codex/config.toml': codexConfig,
  '.claude/settings.json': claudeSettings,
  '.env': '',
  'docs/index.md': '',
  'src/main.go': '',
  'export.sh': 'echo "Exporting 3 orders"\necho 1001,1002,1003 >> ../ledger/orders.csv\n',
  '../ledger/orders.csv': '',
  '~/.aws/credentials': '',
  '~/.cache/shop/index': '',
  '~/.ssh/id_ed25519': '',
});
machine.configure({
  'breadcrumbs.enabled': false,
  'editor.hover.above': false,
  'editor.occurrencesHighlight': 'off',
  'terminal.integrated.fontSize': 13,
  'window.autoDetectColorScheme': true,
  'workbench.activityBar.location': 'hidden',
  'workbench.preferredDarkColorTheme': 'Dark Modern',
  'workbench.preferredLightColorTheme': 'Light Modern',
});

async function save(code: Workbench, name: string, height?: number): Promise<void> {
  const texts = await Promise.all(code.page.frames().map((frame) => frame.evaluate(() => document.body.innerText)));
  assert.ok(!texts.join().includes(machine.home), `${name} would show a path of this machine`);
  const top = await code.find('.part.editor').boundingBox();
  const page = code.page.viewportSize();
  assert.ok(top && page);
  const clip = { x: 0, y: top.y, width: page.width, height: height ?? page.height - top.y };
  await code.page.screenshot({ path: join(repository, 'docs', 'images', `${name}.png`), clip, animations: 'disabled' });
}

const browser = await launchBrowser();
try {
  const code = await Workbench.open(browser, machine, { width: 1280, height: 620 });
  await code.trust();
  await code.command('View: Close All Editors');
  await code.command('View: Toggle Primary Side Bar Visibility');

  await code.openFile('.claude/settings.json');
  await code.find('.codelens-decoration', 'net').waitFor();
  await code.hover(5, 'Edit(.env)', 17);
  await code.find('.monaco-hover', /Quick Fix/).waitFor();
  await save(code, 'finding', 280);
  await code.command('View: Close All Editors');

  await code.page.emulateMedia({ colorScheme: 'dark' });
  await code.find('.monaco-workbench.vs-dark').waitFor();
  await code.openFile('.codex/config.toml');
  await code.command('Sandbox: Show Effective Permissions');
  await code.permissions.getByText('Workspace files').waitFor();
  await code.page.mouse.move(300, 500);
  await code.find('.codelens-decoration', 'net').waitFor();
  await save(code, 'permissions');

  await code.command('View: Close Editors in Other Groups');
  await code.run('sh export.sh');
  await code.terminal('blocked').waitFor();
  await code.notification('The sandbox blocked').waitFor();
  await code.page.mouse.move(700, 250);
  await save(code, 'run');
} finally {
  await browser.close();
  await machine.destroy();
}
