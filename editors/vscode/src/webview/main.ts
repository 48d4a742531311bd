// Draws the permissions inside the webview. Text only ever becomes text nodes, never markup.
import type { FileAccess, Location, Origin, Page, Row } from '../protocol';

declare function acquireVsCodeApi(): { postMessage(message: Location | 'ready'): void };
const editor = acquireVsCodeApi();

type Content = Node | string;

function element(tag: string, className: string, ...content: Content[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function origin({ name, file, line }: Origin): HTMLElement {
  if (!file || !line) {
    return element('span', '', name);
  }
  const link = element('a', '', name);
  link.setAttribute('href', '#');
  link.addEventListener('click', (event) => {
    event.preventDefault();
    editor.postMessage({ file, line });
  });
  return link;
}

function phrase({ pieces }: Row): HTMLElement {
  const parts = pieces.map(({ text, literal, alarming }) =>
    element(literal ? 'code' : 'span', alarming ? 'alarming' : '', text),
  );
  return element('span', 'text', ...parts);
}

/** A statement, with its origins to the right of it or, where there is no room, under it. */
function statement(text: HTMLElement, from: Origin[]): HTMLElement {
  return element('div', 'statement', text, element('span', 'from', ...from.map(origin)));
}

function table(rows: [label: Content, statement: HTMLElement][]): HTMLElement {
  const cells = rows.map(([label, said]) =>
    element('tr', label ? 'labelled' : '', element('th', '', label), element('td', '', said)),
  );
  return element('table', '', ...cells);
}

function section(heading: string, rows: Row[]): HTMLElement {
  // The server capitalises a topic, and not the labels that qualify it.
  const label = (text: string) =>
    text && element('span', /^[a-z]/.test(text) && /^[A-Z]/.test(rows[0]?.label ?? '') ? 'qualifier' : '', text);
  return element(
    'section',
    '',
    element('h2', '', heading),
    table(rows.map((row) => [label(row.label), statement(phrase(row), row.from)])),
  );
}

/** Files that share their access and its origin share a row. The writable ones, usually most, come last. */
function workspaceFiles(files: FileAccess[]): HTMLElement {
  const badge = (access: string, prefix = '') => element('span', `badge ${access}`, prefix + access);
  const rows = new Map<string, { label: Content; names: HTMLElement; from: Origin }>();
  const writableLast = files.toSorted((a, b) => Number(a.access === 'writable') - Number(b.access === 'writable'));
  for (const { path, folder, access, tools = access, from } of writableLast) {
    const key = JSON.stringify([access, tools, from.name]);
    const row = rows.get(key) ?? {
      label: badge(access),
      names: element('span', 'text', ...(tools === access ? [] : [badge(tools, 'file tools: '), ' '])),
      from,
    };
    row.names.append(element('code', '', folder ? `${path}/` : path), ' ');
    rows.set(key, row);
  }
  const note = element('p', 'note', 'For shell commands. Whatever is not listed is like its folder.');
  const body = table([...rows.values()].map(({ label, names, from }) => [label, statement(names, [from])]));
  return element('section', 'files', element('h2', '', 'Workspace files'), note, body);
}

function draw(page: Page): Content[] {
  if ('error' in page) {
    return [element('div', 'alert', page.error)];
  }
  const { title, summary, alerts, sections } = page.permissions;
  const alert = (row: Row) => {
    const text = phrase(row);
    text.prepend(element('strong', '', row.label && `${row.label}: `));
    return element('div', 'alert', statement(text, row.from));
  };
  return [
    element('h1', '', title),
    element('p', 'summary', summary),
    ...alerts.map(alert),
    ...sections.map(({ heading, rows }) => section(heading, rows)),
    ...(page.files.length > 0 ? [workspaceFiles(page.files)] : []),
  ];
}

const main = document.body.appendChild(element('main', ''));
let drawn = '';
window.addEventListener('message', ({ data }: MessageEvent<Page>) => {
  // Redrawing an unchanged page would drop the selection and a click that is under way.
  if (drawn !== (drawn = JSON.stringify(data))) {
    main.replaceChildren(...draw(data));
  }
});
editor.postMessage('ready');
