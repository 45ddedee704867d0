// Follows the run. Only what has changed is touched, so what is open, selected, focused or scrolled stays so.
const shown = () => document.querySelector("main");
let touched = false;
for (const name of ["pointerdown", "keydown", "scroll", "focusin", "selectionchange"]) {
  document.addEventListener(name, () => (touched = true), { capture: true, passive: true });
}

// A node is known by its id, or else by its kind and its place among those of that kind.
function byKey(parent) {
  const counts = new Map();
  return new Map(
    [...parent.childNodes].map((node) => {
      const kind = `${node.nodeName} ${node.id || node.classList?.[0]}`;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      return [`${kind} ${counts.get(kind)}`, node];
    }),
  );
}

function update(node, next) {
  if (node.isEqualNode(next)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.data = next.data);
  if (node.nodeName === "svg") return node.replaceWith(next);
  for (const name of new Set([...node.getAttributeNames(), ...next.getAttributeNames()])) {
    if (name === "open") continue;
    if (next.hasAttribute(name)) node.setAttribute(name, next.getAttribute(name));
    else node.removeAttribute(name);
  }
  const have = byKey(node);
  const want = byKey(next);
  for (const [key, child] of have) if (!want.has(key)) child.remove();
  // Moving an element would lose its focus and its selection, so the white space around it moves instead.
  let previous = null;
  for (const [key, fresh] of want) {
    const child = have.get(key) ?? fresh;
    const inOrder = previous?.compareDocumentPosition(child) & Node.DOCUMENT_POSITION_FOLLOWING;
    const stays = child !== fresh && child.nodeType === Node.ELEMENT_NODE && (!previous || inOrder);
    const place = previous ? previous.nextSibling : node.firstChild;
    if (!stays && child !== place) node.insertBefore(child, place);
    if (child !== fresh) update(child, fresh);
    previous = child.isConnected ? child : fresh;
  }
}

// What the reader is likely looking at, most likely first.
function landmarks() {
  const inView = (element) => {
    const box = element.getBoundingClientRect();
    return box.height && box.bottom > 0 && box.top < innerHeight;
  };
  const selected = getSelection().isCollapsed ? null : getSelection().anchorNode.parentElement;
  const opened = shown().querySelectorAll("details[open] > div");
  const others = scrollY ? shown().querySelectorAll(".edit, .question, summary, h2, .text") : [];
  return [selected, document.activeElement, ...opened, ...others].filter((e) => shown().contains(e) && inView(e));
}

async function refresh() {
  // A reader stays with this run when a newer one starts.
  const address = new URL(location);
  if (touched && shown().dataset.run) address.searchParams.set("run", shown().dataset.run);
  const answer = await fetch(address, { headers: { "If-None-Match": shown().dataset.version } });
  if (answer.status !== 200) return answer.status === 304;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const next = page.querySelector("main");
  if (next.dataset.run !== shown().dataset.run) return location.reload() ?? true;
  const places = touched ? landmarks().map((element) => [element, element.getBoundingClientRect().top]) : [];
  update(shown(), next);
  const [element, top] = places.find(([element]) => element.isConnected) ?? [];
  if (element) scrollBy(0, element.getBoundingClientRect().top - top);
  return true;
}

// One at a time, so that an older page never replaces a newer one.
let refreshed = Promise.resolve();
function catchUp() {
  const mark = (online) => document.body.classList.toggle("offline", !online);
  return (refreshed = refreshed.then(refresh).then(mark, () => mark(false)));
}

async function follow() {
  if (!document.hidden) await catchUp();
  setTimeout(follow, 2000);
}

setTimeout(follow, 1000);
