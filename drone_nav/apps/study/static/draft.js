// Restores the unsaved values of `form` after a reload or a failed submission in the same tab.
export function keepDraft(form) {
  try {
    const draft = JSON.parse(sessionStorage.getItem(form.action)) ?? {};
    for (const [name, value] of Object.entries(draft)) {
      if (form.elements[name]) form.elements[name].value = value;
    }
    form.addEventListener("input", () => {
      sessionStorage.setItem(form.action, JSON.stringify(Object.fromEntries(new FormData(form))));
    });
  } catch {
    // The browser forbids storage. The form works without drafts.
  }
}
