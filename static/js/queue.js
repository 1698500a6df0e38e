// The review queue's list: moving, ticking rows, and keeping one's place when the list is swapped.
import { bind } from "./keys.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const current = () => document.querySelector(".queue-row[aria-current]");
const ticks = () => all("#rows input[type=checkbox]");
let scrollTop = 0;

function step(links, by) {
  const next = links[links.findIndex((link) => link.hasAttribute("aria-current")) + by];
  next?.click();
  return next;
}

function move(by) {
  const rows = all(".queue-row");
  if (!rows.length) return false;
  if (!step(rows, by)) document.querySelector(`#rows [rel=${by > 0 ? "next" : "prev"}]`)?.click();
  return true;
}

function focusCurrent() {
  current()?.focus({ preventScroll: true });
  current()?.scrollIntoView({ block: "nearest" });
}

function showReach() {
  const boxes = ticks();
  const count = boxes.filter((box) => box.checked).length;
  const isWholePage = count === boxes.length;
  Object.assign(document.getElementById("tick-all"), { checked: isWholePage, indeterminate: count && !isWholePage });
  document.getElementById("bulk-actions").hidden = !count;
  document.getElementById("bulk-reach").textContent = count ? `${count} on this page` : "Select all";
  const matching = document.getElementById("all-matching");
  if (matching) {
    matching.hidden = !isWholePage;
    matching.control.checked &&= isWholePage;
  }
}

function tickAll(checked) {
  for (const box of ticks()) box.checked = checked;
  showReach();
}

bind(["j", "ArrowDown"], () => move(1));
bind(["k", "ArrowUp"], () => move(-1));
bind(["l"], () => step(all(".queue-bar .tabs a"), 1));
bind(["h"], () => step(all(".queue-bar .tabs a"), -1));
bind(["x"], () => current()?.parentElement.querySelector("input")?.click());
bind(["Escape"], () => ticks().length && tickAll(false));

document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") tickAll(target.checked);
  else if (target.closest("#rows")) showReach();
});

document.addEventListener("htmx:beforeSwap", () => {
  scrollTop = document.getElementById("rows")?.scrollTop ?? 0;
});

document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target.id === "detail") {
    // Only now, so that the marked row is always the one that the buttons act on.
    current()?.removeAttribute("aria-current");
    detail.requestConfig.elt.setAttribute("aria-current", "true");
    focusCurrent();
  } else if (target.id === "main" && current()) {
    document.getElementById("rows").scrollTop = scrollTop;
    if (!document.activeElement.matches("select")) focusCurrent();
  }
});

focusCurrent();
