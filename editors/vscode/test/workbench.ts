// Drives VS Code in headless Chromium as a user would. Everything waits for a condition, never for a time.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import type { Machine } from './machine';

const timeoutMs = Number(process.env.SBX_TEST_TIMEOUT_MS ?? 120_000);

/** For an action that VS Code drops while it is busy, how long to wait before repeating it. */
const attemptMs = 8_000;

/** Repeats a check until it stops throwing. */
export async function eventually(check: () => unknown, withinMs = timeoutMs): Promise<void> {
  const deadline = Date.now() + withinMs;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}

export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args, timeout: timeoutMs });
}

export class Workbench {
  constructor(readonly page: Page) {}

  static async open(browser: Browser, machine: Machine, viewport = { width: 1400, height: 900 }): Promise<Workbench> {
    const address = await machine.serve();
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(timeoutMs);
    await page.request.post(`${address}/login`, { form: { password: machine.password } });
    await page.goto(`${address}/?folder=${encodeURIComponent(machine.workspace)}`);
    await page.locator('.explorer-item').first().waitFor();
    return new Workbench(page);
  }

  /** Leaves the folder, for a window that has only this file. */
  async openAlone(path: string): Promise<void> {
    const { origin, host } = new URL(this.page.url());
    const payload = JSON.stringify([['openFile', `vscode-remote://${host}${path}`]]);
    this.page.once('dialog', (dialog) => void dialog.accept());
    await this.page.goto(`${origin}/?ew=true&payload=${encodeURIComponent(payload)}`);
  }

  /** The first visible element that a selector matches and that holds the text. */
  find(selector: string, hasText: string | RegExp = ''): Locator {
    return this.page.locator(selector).filter({ hasText, visible: true }).first();
  }

  get editor(): Locator {
    return this.find('.editor-instance .monaco-editor[data-uri^="vscode-remote"]');
  }

  get permissions(): Locator {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame').locator('main');
  }

  status(text: string | RegExp): Locator {
    return this.find('.statusbar-item[id*="posture"]', text);
  }

  notification(text: string | RegExp): Locator {
    return this.find('.notification-list-item', text);
  }

  terminal(text: string | RegExp): Locator {
    return this.find('.xterm-rows', text);
  }

  choice(text: string | RegExp): Locator {
    return this.find('.quick-input-list .monaco-list-row', text);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Takes a step again until what it should bring up is there. */
  async repeat(step: () => Promise<unknown>, result: Locator): Promise<void> {
    await eventually(async () => {
      await step();
      await result.waitFor({ timeout: attemptMs });
    });
  }

  private async quickOpen(query: string, entry: string): Promise<void> {
    await this.repeat(async () => {
      await this.press('Escape', 'F1');
      await this.find('.quick-input-box input').fill(query, { timeout: attemptMs });
    }, this.choice(entry));
    await this.choice(entry).click();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async openFile(path: string): Promise<void> {
    await this.quickOpen(path, path.slice(path.lastIndexOf('/') + 1));
    await this.page.locator(`.monaco-editor.focused[data-uri$="${path}"]`).waitFor();
  }

  /** Fills the input that has this title, and accepts it. */
  async answer(title: string, text: string): Promise<void> {
    await this.find('.quick-input-title', title).waitFor();
    await this.find('.quick-input-box input').fill(text);
    await this.press('Enter');
  }

  async goToLine(line: number, column = 1): Promise<void> {
    await this.quickOpen(`:${line}:${column}`, `line ${line}`);
  }

  /** Replaces the text of the file in the editor, without saving it. */
  async write(text: string): Promise<void> {
    // The editor reuses the elements of its lines, so they come in any order.
    const shown = (lines: string[]) =>
      lines
        .map((line) => line.replace(/\s+/g, ' ').trim())
        .filter(Boolean)
        .sort();
    // A paste is carried out later, and is dropped if the focus moves first.
    await eventually(async () => {
      await this.paste(text);
      await eventually(async () => {
        assert.deepEqual(shown(await this.editor.locator('.view-line').allTextContents()), shown(text.split('\n')));
      }, attemptMs);
    });
  }

  private async paste(text: string): Promise<void> {
    await this.editor.click({ position: { x: 300, y: 200 } });
    await this.press('ControlOrMeta+a');
    // Typed text would get closing quotes and indentation added.
    await this.page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      document.activeElement?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, text);
  }

  async hover(line: number, wanted: string, column = 3): Promise<void> {
    await this.goToLine(line, column);
    await this.repeat(
      () => this.press('Escape', 'ControlOrMeta+k', 'ControlOrMeta+i'),
      this.find('.monaco-hover', wanted),
    );
  }

  /** Opens the menu of source actions until it has this one, and leaves it open. */
  async sourceActions(wanted: string): Promise<void> {
    await this.repeat(() => this.command('Source Action...'), this.find('.action-widget', wanted));
  }

  async run(line: string): Promise<void> {
    await this.command('Sandbox: Run in Sandbox…');
    await this.answer('Run in Sandbox', line);
  }

  async button(label: string): Promise<void> {
    await this.find('.monaco-button', new RegExp(`^\\s*${label}\\s*$`)).click();
  }

  async trust(): Promise<void> {
    await this.command('Workspaces: Manage Workspace Trust');
    await this.button('Trust');
    await this.find('.workspace-trust-title', 'You trust this folder').waitFor();
    await this.press('Escape');
  }
}
