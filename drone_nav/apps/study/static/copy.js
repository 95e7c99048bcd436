// A click on an element with `data-copy` copies that attribute, or a link's URL, to the clipboard.

for (const element of document.querySelectorAll("[data-copy]")) {
  element.addEventListener("click", async (event) => {
    event.preventDefault();
    const text = element.href ?? element.dataset.copy;
    try {
      await navigator.clipboard.writeText(text);
      document.getElementById("copy-status").textContent = `Copied ${text}`;
    } catch {
      // The clipboard is unavailable over plain HTTP, and in some frames.
      prompt("Please copy this:", text);
    }
  });
}
