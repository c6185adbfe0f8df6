// What this browser remembers: the invite, the keys of its own posts, and unpublished changes.

const read = (key) => JSON.parse(localStorage.getItem(`tgpress:${key}`));
const write = (key, value) =>
  value === null ? localStorage.removeItem(`tgpress:${key}`) : localStorage.setItem(`tgpress:${key}`, JSON.stringify(value));

export const invite = () => read('invite');
export const keepInvite = (key) => write('invite', key);

// By slug: { token, title }.
export const ownPosts = () => read('posts') ?? {};
export function keepPost(slug, post) {
  const posts = ownPosts();
  if (post) posts[slug] = { ...posts[slug], ...post };
  else delete posts[slug];
  write('posts', posts);
}

const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, '0')).join('');

// Newest first: { id, slug, etag, saved, title, author, markdown }. A new post's slug is ''.
export const drafts = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith('tgpress:draft:'))
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .sort((a, b) => b.saved - a.saved);

// If another tab has changed a draft since this one saw it, it is that tab's: this one starts another.
const isUnchanged = (draft) => draft && read(`draft:${draft.id}`)?.saved === draft.saved;

export function keepDraft(previous, content) {
  const draft = { ...content, id: isUnchanged(previous) ? previous.id : randomId(), saved: Date.now() };
  write(`draft:${draft.id}`, draft);
  return draft;
}

export function dropDraft(draft) {
  if (isUnchanged(draft)) write(`draft:${draft.id}`, null);
}
