async function refresh() {
  const shown = document.querySelector("main");
  const answer = await fetch("/", { headers: { "If-None-Match": shown.dataset.version } });
  if (answer.status !== 200) return answer.status === 304;
  const next = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
  const places = [...shown.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  for (const body of shown.querySelectorAll("details[open] > [id]")) {
    next.querySelector("#" + body.id)?.parentElement.setAttribute("open", "");
  }
  shown.replaceWith(next);
  next.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = places[index] ?? 0));
  return true;
}

async function follow() {
  if (!document.hidden) document.body.classList.toggle("offline", !(await refresh().catch(() => false)));
  setTimeout(follow, 2000);
}

setTimeout(follow, 1000);
