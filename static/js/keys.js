// A key presses the visible control that names it in data-key. Keys typed while a request is on its way are
// kept until its answer is in place, so that they act on what it brings and a fast typist loses none.
const commands = new Map();
const waiting = [];
const requests = new Set();

export function bind(keys, command) {
  for (const key of keys) commands.set(key, command);
}

function isTyping(element) {
  return element.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=file])");
}

function press(key) {
  const dialog = document.querySelector("dialog[open]");
  const candidates = (dialog ?? document).querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  const control = [...candidates].find((each) => each.checkVisibility({ visibilityProperty: true }));
  if (!control) return !dialog && Boolean(commands.get(key)?.());
  if (isTyping(control)) control.focus();
  else control.click();
  return true;
}

function catchUp() {
  while (waiting.length && !requests.size) {
    if (isTyping(document.activeElement)) waiting.length = 0;
    else press(waiting.shift());
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isTyping(event.target)) {
    if (event.key === "Escape" && !event.target.closest("dialog")) event.target.blur();
    return;
  }
  if (event.key.length > 1 && !commands.has(event.key)) return;
  // A key that is held down may move through the list, but never decides.
  if (event.repeat && (requests.size || !commands.has(event.key))) return;
  if (requests.size || waiting.length) {
    waiting.push(event.key);
    event.preventDefault();
  } else if (press(event.key)) {
    event.preventDefault();
  }
});

document.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  requests.add(xhr);
  xhr.addEventListener("loadend", () => {
    requests.delete(xhr);
    // Keys typed ahead were meant for a page on which all had gone well.
    if (xhr.status !== 200 || document.querySelector(".notice.warning, dialog[data-opens-itself][open]")) waiting.length = 0;
    catchUp();
  });
});
