// Makes one element's content like another's, touching only what differs. So nothing flashes,
// the scroll position holds, and a fold that the reader opened stays open.

const same = (a, b) => a.isEqualNode(b);

export function patch(old, fresh) {
  const was = [...old.childNodes].filter((node) => !node.dataset || !('tgpress' in node.dataset));
  const now = [...fresh.childNodes];
  while (was.length && now.length && same(was[0], now[0])) was.shift(), now.shift();
  let after = was.at(-1)?.nextSibling ?? null;
  if (!was.length) after = old.childNodes[fresh.childNodes.length - now.length] ?? null;
  while (was.length && now.length && same(was.at(-1), now.at(-1))) (after = was.pop()), now.pop();
  now.forEach((node, index) => {
    const previous = was[index];
    if (!previous) old.insertBefore(node, after);
    else if (previous.nodeName !== node.nodeName || node.nodeType !== Node.ELEMENT_NODE) previous.replaceWith(node);
    else if (node.nodeName === 'LINK' && node.rel === 'stylesheet') restyle(previous, node);
    else if (!same(previous, node)) update(previous, node);
  });
  for (const node of was.slice(now.length)) node.remove();
}

function update(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === 'open') continue;
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  patch(old, fresh);
}

// The old style sheet stays until the new one has loaded.
function restyle(old, fresh) {
  if (same(old, fresh)) return;
  old.dataset.tgpress = '';
  fresh.onload = fresh.onerror = () => old.remove();
  old.after(fresh);
}

export function patchHtml(element, html) {
  const holder = document.createElement('template');
  holder.innerHTML = html;
  patch(element, holder.content);
}
