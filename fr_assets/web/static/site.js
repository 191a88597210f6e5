// A choice applies at once, and empty filters stay out of the address. The form also works without this.
for (const form of document.querySelectorAll("form.filters")) {
  let outdated = [];
  form.addEventListener("change", ({ target }) => {
    if (target.tagName !== "SELECT") return;
    outdated = target.dataset.resets.split(" ");
    form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value || outdated.includes(name)) formData.delete(name);
    outdated = [];
  });
}

// On a phone, the current entry of a menu may be out of sight.
for (const entry of document.querySelectorAll("nav [aria-current]")) {
  entry.parentElement.scrollLeft = entry.offsetLeft - (entry.parentElement.clientWidth - entry.clientWidth) / 2;
}
