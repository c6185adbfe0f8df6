import { drafts, dropDraft, invite, keepDraft, keepInvite, keepPost, ownPosts } from './drafts.js';
import { oneAtATime } from './one-at-a-time.js';
import { patch } from './patch.js';
import { copyMessage, mistakeItem, telegramView } from './telegram-view.js';

const $ = (id) => document.getElementById(id);
const FIELDS = ['title', 'author', 'markdown'];
const showInTelegram = telegramView($('phone'));
// A note stays until the next keystroke. A problem with the preview stays until one succeeds.
let note = '';
let problem = '';
const showStatus = () => void ($('status').textContent = note || problem);
const say = (text) => ((note = text), showStatus());
const typed = () => Object.fromEntries(FIELDS.map((name) => [name, $(name).value]));

// The post being edited, and the revision that the text on the screen was started from.
let slug = '';
let etag = null;
let published = null;
let draft = null;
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
  const grows = items.length > $('mistakes').children.length;
  $('mistakes').replaceChildren(...items);
  markLines();
  // The list must not rise over the line that is being typed.
  if (grows && document.activeElement === $('markdown')) {
    const line = $('markdown').value.slice(0, $('markdown').selectionEnd).split('\n').length;
    $('lines').children[line - 1]?.scrollIntoView({ block: 'nearest' });
  }
}

// One request at a time, and no more often than the service allows.
const preview = oneAtATime(async () => {
  const pause = new Promise((resolve) => setTimeout(resolve, 150));
  try {
    const answer = await (await call('POST', 'preview', typed())).json();
    showMistakes(answer.diagnostics);
    if (answer.telegram) showInTelegram(answer.telegram);
    problem = '';
  } catch (error) {
    problem = sentence(error);
  }
  showStatus();
  await pause;
});

function keep() {
  try {
    if (slug || FIELDS.some((name) => $(name).value)) draft = keepDraft(draft, { ...typed(), slug, etag });
    else dropDraft(draft);
  } catch {
    say("This browser can't keep the draft. Publish or download it before you close the tab.");
  }
}

function edited() {
  say('');
  markLines();
  preview();
  keep();
}

function showSide(isPreview) {
  document.body.classList.toggle('previewing', isPreview);
  $('flip').textContent = isPreview ? 'Write' : 'Preview';
}

// Pictures

async function addPictures(files) {
  for (const file of files) {
    try {
      say(`Uploading ${file.name}…`);
      const { name } = await (await call('POST', 'uploads', file)).json();
      // Unlike setting the value, this can be undone.
      showSide(false);
      $('markdown').focus();
      document.execCommand('insertText', false, `\n![](${name})\n`);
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
}

$('menu').ontoggle = () => {
  const link = (href, textContent) => Object.assign(document.createElement('a'), { href, textContent });
  const others = drafts().filter(({ id }) => id !== draft?.id);
  $('mine').replaceChildren(
    ...others.map(({ id, title, markdown }) => link(`#draft=${id}`, `Draft: ${title || markdown.slice(0, 40)}`)),
    ...Object.entries(ownPosts()).reverse().map(([name, { title }]) => link(`#edit=${name}`, title || name)),
  );
};

function lock(isLocked) {
  for (const id of [...FIELDS, 'publish']) $(id).disabled = isLocked;
}

function fill(source) {
  for (const name of FIELDS) $(name).value = source?.[name] ?? '';
  markLines();
  preview();
}

async function acceptInvite(key) {
  const known = invite();
  keepInvite(key);
  // A mistyped link must not replace a key that works.
  if (known && known !== key) await call('POST', 'preview', { markdown: '' }).catch((error) => {
    if (error.status === 401) keepInvite(known);
  });
}

// Keys come after the #, which no server or referrer is sent, and leave the address bar at once.
async function openAddress({ blank = false } = {}) {
  const given = new URLSearchParams(location.hash.slice(1));
  const chosen = drafts().find(({ id }) => id === given.get('draft'));
  slug = chosen?.slug ?? given.get('edit') ?? '';
  const known = ownPosts()[slug];
  history.replaceState(null, '', slug ? `#edit=${slug}` : location.pathname);
  $('menu').open = false;
  say('');
  if (slug && given.get('token')) keepPost(slug, { token: given.get('token') });
  if (given.get('invite')) await acceptInvite(given.get('invite'));
  draft = blank ? null : (chosen ?? drafts().find((one) => one.slug === slug));
  // Until the post is here, there is nothing to edit, and Publish would overwrite it.
  lock(Boolean(slug));
  let post = null;
  try {
    if (slug) post = await (await call('GET', `posts/${encodeURIComponent(slug)}`)).json();
    if (post && draft) say('These are your unpublished changes.');
  } catch (error) {
    if (error.status === 403) keepPost(slug, known);
    if (error.status !== 404) return say(`This post can't be opened: ${error.message}. Reload to try again.`);
    becomeNew();
  }
  lock(false);
  etag = slug ? (draft ?? post).etag : null;
  showPublished(post);
  fill(draft ?? post);
  if (draft && draft.slug !== slug) keep();
}

function becomeNew() {
  keepPost(slug, null);
  slug = '';
  etag = null;
  history.replaceState(null, '', location.pathname);
  showPublished(null);
  say('This post has been removed. Publish makes a new one of what is here.');
}

const ifUnchanged = () => (etag ? { 'If-Match': etag } : {});
const STALE = '. Copy what you need, then choose More, Discard my changes';

action('publish', async () => {
  const sent = typed();
  showSide(false);
  keep();
  let post;
  try {
    // With the draft's id as a key, pressing again after a lost answer makes no second post.
    const request = slug
      ? call('PUT', `posts/${slug}`, sent, ifUnchanged())
      : call('POST', 'posts', sent, draft ? { 'Idempotency-Key': draft.id } : {});
    post = await (await request).json();
  } catch (error) {
    if (error.status === 404) return becomeNew(), keep();
    if (error.diagnostics) showMistakes(error.diagnostics);
    const outcome = error.status < 500 ? 'not published' : 'press Publish again';
    throw new Error(`${outcome}: ${error.message}${error.status === 412 ? STALE : ''}`);
  }
  say(slug ? 'Your changes are published. Copy the message again: its link has changed.' : '');
  keepPost(post.slug, { title: sent.title, ...(post.edit_token && { token: post.edit_token }) });
  dropDraft(draft);
  ({ slug, etag } = post);
  if (FIELDS.some((name) => $(name).value !== sent[name])) keep();
  history.replaceState(null, '', `#edit=${slug}`);
  showPublished(post);
  scrollTo(0, 0);
});

async function startNew() {
  history.replaceState(null, '', location.pathname);
  await openAddress({ blank: true });
}

action('delete', async () => {
  if (!confirm('Delete this post and its pictures for good?')) return;
  await call('DELETE', `posts/${slug}`, null, ifUnchanged()).catch((error) => {
    throw new Error(`not deleted: ${error.message}${error.status === 412 ? STALE : ''}`);
  });
  keepPost(slug, null);
  dropDraft(draft);
  await startNew();
  say('The post is deleted.');
});

action('revert', async () => {
  if (!confirm('Replace your text with the published version?')) return;
  dropDraft(draft);
  await openAddress({ blank: true });
});

action('new', startNew);

action('download', async () => {
  const response = await call('POST', 'export', typed());
  const href = URL.createObjectURL(await response.blob());
  const download = response.headers.get('Content-Disposition').split('"')[1];
  Object.assign(document.createElement('a'), { href, download }).click();
});

action('add-picture', async () => $('file').click());
$('copy').onclick = () => say(copyMessage({ html: published.message_html, url: published.iv_url }) ? 'Copied.' : published.iv_url);
$('flip').onclick = () => showSide(!document.body.classList.contains('previewing'));
$('secret').onfocus = () => $('secret').select();
for (const name of FIELDS) $(name).addEventListener('input', edited);
$('title').onkeydown = (event) => event.key !== 'Enter';
addEventListener('hashchange', () => openAddress());
openAddress();
