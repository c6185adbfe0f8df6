// Keeps the open page current, and adds the Telegram view and the list of mistakes to it.
import { oneAtATime } from './one-at-a-time.js';
import { patch } from './patch.js';
import { copyMessage, mistakeItem, telegramView } from './telegram-view.js';

const root = document.documentElement;
const ask = async (what, extra = {}) => {
  const query = new URLSearchParams({ path: decodeURI(location.pathname), ...extra });
  return (await fetch(new URL(`${what}?${query}`, import.meta.url))).json();
};
// Marked as ours, so that patching the page leaves it alone.
const add = (parent, tag, properties) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.dataset.tgpress = '';
  return parent.appendChild(element);
};

document.querySelector('script[src$="/preview.js"]').remove();
add(document.head, 'link', { rel: 'stylesheet', href: new URL('preview.css', import.meta.url) });
const mistakes = add(document.body, 'ul', { id: 'tgpress-mistakes', role: 'status' });
const panel = add(document.body, 'aside', { id: 'tgpress-panel' });
const showInTelegram = telegramView(panel);
const status = add(panel, 'p', { role: 'status' });
const copy = add(panel, 'button', { type: 'button', textContent: 'Copy the message' });
const toggle = add(document.body, 'button', { id: 'tgpress-toggle', type: 'button', hidden: true });

let wantsPanel = (sessionStorage.tgpressPanel ?? String(innerWidth >= 900)) === 'true';
let view = { source: '' };

function placePanel() {
  const open = wantsPanel && Boolean(view.telegram);
  root.dataset.tgpressPanel = open ? 'open' : 'closed';
  toggle.hidden = !view.telegram;
  toggle.textContent = open ? 'Hide' : 'Telegram view';
  if (open) showInTelegram(view.telegram);
}

toggle.onclick = () => {
  sessionStorage.tgpressPanel = wantsPanel = !wantsPanel;
  placePanel();
};

const AFTER_COPYING = {
  live: 'Copied. This revision is live: paste it in the channel.',
  stale: "Copied, but this revision isn't live yet. Push, and paste only after the deploy, or Telegram will cache the old page.",
  unknown: "Copied. The site can't be reached, so this revision may not be live yet: paste only after the deploy.",
};

copy.onclick = async () => {
  const message = await ask('message');
  if (message.problem) return void (status.textContent = message.problem);
  if (!copyMessage(message)) return void (status.textContent = 'The browser refused to copy. Run: tgpress link');
  status.textContent = 'Copied. Checking that this revision is live…';
  const checked = await ask('message', { live: '' });
  status.textContent = checked.problem ?? AFTER_COPYING[checked.state];
};

async function refresh() {
  const previous = view;
  view = await ask('view', { source: view.source });
  if (view.moved) {
    history.replaceState(null, '', view.moved);
    return refresh();
  }
  if (view.html !== previous.html) {
    const fresh = new DOMParser().parseFromString(view.html, 'text/html');
    for (const name of ['lang', 'dir']) root[name] = fresh.documentElement[name];
    patch(document.head, fresh.head);
    patch(document.body, fresh.body);
    status.textContent = '';
  }
  const errorsFirst = view.diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));
  mistakes.replaceChildren(...errorsFirst.slice(0, 100).map(mistakeItem));
  placePanel();
}

const refreshSoon = oneAtATime(() => refresh().catch(() => {}));

// A browser allows six connections to a server, so a hidden tab gives its own up.
let events;
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(new URL('events', import.meta.url));
  events.onmessage = refreshSoon;
  events.onerror = () => events.readyState === EventSource.CLOSED && setTimeout(listen, 500);
}
document.addEventListener('visibilitychange', listen);
listen();
