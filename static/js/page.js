// What every page needs around HTMX: dialogs, notices, and telling screen readers what changed.
const NOTICE_SECONDS = 8;

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

function arrive(root) {
  root.querySelector("dialog[data-opens-itself]")?.showModal();
  const news = [...root.querySelectorAll("[data-announce]")].map((each) => each.textContent.trim());
  if (news.length) announce(news.join(" "));
  for (const notice of root.querySelectorAll(".notice.success, .notice.info")) {
    setTimeout(() => notice.matches(":hover, :focus-within") || notice.remove(), NOTICE_SECONDS * 1000);
  }
}

function showError(message) {
  const inDialog = document.querySelector("dialog[open] .form-error");
  if (inDialog) {
    inDialog.textContent = message;
    return;
  }
  const notice = Object.assign(document.createElement("div"), { className: "notice error" });
  notice.append(Object.assign(document.createElement("span"), { textContent: message }));
  document.getElementById("notices").replaceChildren(notice);
  announce(message);
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  // A question from the server replaces the dialog whose form it answers.
  if (target.id === "prompt") document.querySelector("dialog[open]")?.close();
  arrive(target);
});

document.addEventListener("htmx:responseError", ({ detail }) => {
  let answer = {};
  try {
    answer = JSON.parse(detail.xhr.responseText);
  } catch {
    // A proxy's error page, for one.
  }
  const revision = detail.elt.querySelector("[name=revision]");
  if (answer.revision && revision) revision.value = answer.revision;
  showError(answer.detail ?? `The server answered ${detail.xhr.status}. Nothing was changed.`);
});

document.addEventListener("htmx:sendError", () => showError("The server does not answer. Try again in a moment."));

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const zone = event.target.closest?.(".drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("dragging", name === "dragover");
    if (name === "drop") zone.querySelector("input").files = event.dataTransfer.files;
  });
}

arrive(document);
if (location.hash === "#edit") document.getElementById("edit")?.showModal();
