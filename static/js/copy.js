// Buttons that copy a token or a link.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copies]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only to pages on HTTPS or loopback.
    getSelection().selectAllChildren(source);
    button.textContent = "Now copy it";
  }
  document.getElementById("announcer").textContent = button.textContent;
});
