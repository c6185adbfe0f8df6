import { draftOf, invite, keepDraft, keepInvite, keepPost, ownPosts } from './drafts.js';
import { patch } from './patch.js';
import { copyMessage, mistakeItem, telegramView } from './telegram-view.js';

const $ = (id) => document.getElementById(id);
const FIELDS = ['title', 'author', 'markdown'];
const showInTelegram = telegramView($('phone'));
const say = (text) => void ($('status').textContent = text);
const typed = () => Object.fromEntries(FIELDS.map((name) => [name, $(name).value]));

// The post being edited, and the revision that the text on the screen was started from.
let slug = '';
let etag = null;
let published = null;
let mistakes = [];

async function call(method, path, body, headers = {}) {
  const key = ownPosts()[slug]?.token ?? invite();
  if (key) headers.Authorization = `Bearer ${key}`;
  if (body && !(body instanceof Blob)) [body, headers['Content-Type']] = [JSON.stringify(body), 'application/json'];
  const response = await fetch(`api/${path}`, { method, body, headers }).catch(() => {
    throw new Error("the service can't be reached; your text is kept in this browser");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: `the service answered ${response.status}` }));
  throw Object.assign(new Error(answer.error), answer, { status: response.status });
}

const sentence = (error) => `${error.message[0].toUpperCase()}${error.message.slice(1)}.`;
const action = (id, work) =>
  $(id).addEventListener('click', async () => {
    $('menu').open = false;
    $(id).disabled = true;
    await work().catch((error) => say(sentence(error)));
    $(id).disabled = false;
  });

// The text and its mistakes

function markLines() {
  const lines = document.createElement('div');
  $('markdown').value.split('\n').forEach((text) => lines.append(Object.assign(document.createElement('div'), { textContent: text })));
  for (const { line, severity } of mistakes) lines.children[line - 1]?.classList.add(severity);
  patch($('lines'), lines);
}

function showMistakes(found) {
  mistakes = found;
  const items = found.map((one) => {
    const item = mistakeItem({ ...one, where: one.line ? `Line ${one.line}` : one.severity });
    item.onclick = () => {
      const start = $('markdown').value.split('\n', Math.max(one.line - 1, 0)).reduce((sum, text) => sum + text.length + 1, 0);
      $('markdown').focus();
      $('markdown').selectionStart = $('markdown').selectionEnd = start + Math.max(one.column - 1, 0);
      $('lines').children[one.line - 1]?.scrollIntoView({ block: 'center' });
    };
    return item;
  });
  $('mistakes').replaceChildren(...items);
  markLines();
}

// One request at a time, and no more often than the service allows.
let previewing = false;
let outdated = false;
let previewFailed = false;
async function preview() {
  outdated = true;
  if (previewing) return;
  previewing = true;
  while (outdated) {
    outdated = false;
    const pause = new Promise((resolve) => setTimeout(resolve, 150));
    try {
      const answer = await (await call('POST', 'preview', typed())).json();
      showMistakes(answer.diagnostics);
      if (answer.telegram) showInTelegram(answer.telegram);
      if (previewFailed) say('');
      previewFailed = false;
    } catch (error) {
      if (previewFailed || !$('status').textContent) {
        say(sentence(error));
        previewFailed = true;
      }
    }
    await pause;
  }
  previewing = false;
}

function edited() {
  markLines();
  preview();
  try {
    keepDraft(slug, { ...typed(), etag });
  } catch {
    say("This browser can't keep the draft. Publish or download it before you close the tab.");
  }
}

// Pictures

async function addPictures(files) {
  for (const file of files) {
    try {
      say(`Uploading ${file.name}…`);
      const { name } = await (await call('POST', 'uploads', file)).json();
      const area = $('markdown');
      area.setRangeText(`\n![](${name})\n`, area.selectionEnd, area.selectionEnd, 'end');
      say('');
      edited();
    } catch (error) {
      say(`${file.name}: ${error.message}.`);
    }
  }
}

for (const [type, holder] of [['paste', 'clipboardData'], ['drop', 'dataTransfer']]) {
  document.addEventListener(type, (event) => {
    // A word processor puts a picture of the copied text beside the text.
    const isText = type === 'paste' && event[holder].types.includes('text/rtf');
    if (!event[holder]?.files.length || isText) return;
    event.preventDefault();
    addPictures([...event[holder].files]);
  });
}
document.addEventListener('dragover', (event) => event.dataTransfer.types.includes('Files') && event.preventDefault());
$('file').onchange = () => addPictures([...$('file').files]).then(() => ($('file').value = ''));

// Opening and publishing

function showPublished(post) {
  published = post;
  for (const id of ['published', 'delete', 'revert']) $(id).hidden = !post;
  if (post) {
    $('url').href = $('url').textContent = post.url;
    $('secret').value = new URL(`../#edit=${slug}&token=${ownPosts()[slug].token}`, post.url);
  }
  const links = Object.entries(ownPosts()).reverse().map(([name, { title }]) =>
    Object.assign(document.createElement('a'), { href: `#edit=${name}`, textContent: title || name }));
  $('mine').replaceChildren(...links);
}

function fill(source) {
  for (const name of FIELDS) $(name).value = source?.[name] ?? '';
  markLines();
  preview();
}

// Keys come after the #, which no server or referrer is sent, and leave the address bar at once.
async function openAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const known = ownPosts()[given.get('edit')];
  slug = given.get('edit') ?? '';
  if (given.get('invite')) keepInvite(given.get('invite'));
  if (slug && given.get('token')) keepPost(slug, { token: given.get('token') });
  history.replaceState(null, '', slug ? `#edit=${slug}` : location.pathname);
  $('menu').open = false;
  say('');
  let post = null;
  try {
    if (slug) post = await (await call('GET', `posts/${encodeURIComponent(slug)}`)).json();
  } catch (error) {
    // A mistyped link must not replace a key that works.
    if (error.status === 403 || error.status === 404) keepPost(slug, error.status === 403 ? known : null);
    say(sentence(error));
  }
  const draft = draftOf(slug);
  etag = (draft ?? post)?.etag ?? null;
  if (post && draft) say('These are your unpublished changes.');
  showPublished(post);
  fill(draft ?? post);
}

action('publish', async () => {
  const sent = typed();
  const send = (headers) => (slug ? call('PUT', `posts/${slug}`, sent, headers) : call('POST', 'posts', sent));
  let post;
  try {
    post = await (await send(etag ? { 'If-Match': etag } : {})).json();
  } catch (error) {
    if (error.diagnostics) showMistakes(error.diagnostics);
    const way = '; your text is still here. Copy what you need, then choose More, Discard my changes';
    throw new Error(`not published: ${error.message}${error.status === 412 ? way : ''}`);
  }
  keepPost(post.slug, { title: sent.title, ...(post.edit_token && { token: post.edit_token }) });
  keepDraft(slug, null);
  ({ slug, etag } = post);
  if (FIELDS.some((name) => $(name).value !== sent[name])) edited();
  history.replaceState(null, '', `#edit=${slug}`);
  showPublished(post);
  document.body.classList.remove('previewing');
  $('flip').textContent = 'Preview';
  say('');
  scrollTo(0, 0);
});

action('delete', async () => {
  if (!confirm('Delete this post and its pictures for good?')) return;
  await call('DELETE', `posts/${slug}`);
  keepPost(slug, null);
  keepDraft(slug, null);
  history.replaceState(null, '', location.pathname);
  await openAddress();
  previewFailed = false;
  say('The post is deleted.');
});

action('revert', async () => {
  if (!confirm('Replace your text with the published version?')) return;
  keepDraft(slug, null);
  await openAddress();
});

action('new', async () => {
  if (!slug && $('markdown').value && !confirm('Discard this unpublished draft?')) return;
  if (!slug) keepDraft('', null);
  history.pushState(null, '', location.pathname);
  await openAddress();
});

action('download', async () => {
  const response = await call('POST', 'export', typed());
  const href = URL.createObjectURL(await response.blob());
  const download = response.headers.get('Content-Disposition').split('"')[1];
  Object.assign(document.createElement('a'), { href, download }).click();
});

action('add-picture', async () => $('file').click());
$('copy').onclick = () => say(copyMessage({ html: published.message_html, url: published.iv_url }) ? 'Copied.' : published.iv_url);
$('flip').onclick = () => ($('flip').textContent = document.body.classList.toggle('previewing') ? 'Write' : 'Preview');
$('secret').onfocus = () => $('secret').select();
for (const name of FIELDS) $(name).addEventListener('input', edited);
addEventListener('hashchange', openAddress);
openAddress();
