// Sends what the reader decides to the server, which does the work.
const dialog = document.querySelector("#correction");
const note = document.querySelector("#note");
const said = document.querySelector("#said");
let sending = false;
let explained = null;
let fading = null;

async function send(request, problem = said) {
  if (sending) return false;
  sending = true;
  let done = false;
  let lines = [document.querySelector("#lost").textContent];
  try {
    const body = JSON.stringify({ run: shown().dataset.run, ...request });
    const answer = await fetch(location.href, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    [done, lines] = [answer.ok, (await answer.json()).said];
  } catch {
    // The server has stopped, as the lines say.
  }
  await catchUp();
  (done ? said : problem).textContent = lines.join("\n");
  said.className = done ? "" : "bad";
  clearTimeout(fading);
  if (done && lines.length === 1) fading = setTimeout(actions.dismiss, 5000);
  sending = false;
  return done;
}

const ticked = () => [...document.querySelectorAll("#kept input:checked")].map((box) => Number(box.value));
const showQuestion = () => document.querySelector("#judge")?.scrollIntoView();
const correction = ({ output, item, passed }) => ({ action: "correct", output, item, passed: passed === "true" });

const actions = {
  apply: () => send({ action: "apply", edits: ticked() }),
  reject: () => send({ action: "reject", edits: ticked() }),
  undo: () => send({ action: "undo" }),
  async correct(button) {
    if (await send(correction(button.dataset))) showQuestion();
  },
  explain(button) {
    explained = button;
    for (const lead of dialog.querySelectorAll("[data-passed]")) lead.hidden = lead.dataset.passed !== button.dataset.passed;
    dialog.querySelector("b").textContent = button.closest("li, .question").querySelector(".asked").textContent;
    note.value = dialog.querySelector(".problem").textContent = "";
    dialog.showModal();
  },
  async save() {
    const request = { ...correction(explained.dataset), note: note.value };
    if (!(await send(request, dialog.querySelector(".problem")))) return;
    dialog.close();
    if (explained.closest(".question")) showQuestion();
  },
  cancel: () => dialog.close(),
  dismiss: () => (said.textContent = ""),
  async prefer({ dataset: { pair, choice } }) {
    if (await send({ action: "prefer", pair, choice })) scrollTo(0, 0);
  },
};

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-action]");
  if (control) actions[control.dataset.action](control);
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || dialog.open) return;
  const buttons = [...document.querySelectorAll("[aria-keyshortcuts]")];
  const button = buttons.find((each) => each.getAttribute("aria-keyshortcuts").split(" ").includes(event.key));
  if (!button) return;
  event.preventDefault();
  button.click();
});
