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

// A new post's slug is ''.
export const draftOf = (slug) => read(`draft:${slug}`);
export const keepDraft = (slug, draft) => write(`draft:${slug}`, draft);
