// The form also works without this.
for (const form of document.querySelectorAll("form.filters")) {
  const fields = [...form.querySelectorAll("select, input[name]")];
  const served = new Map(fields.map((field) => [field, field.querySelector("[selected]")?.value ?? field.defaultValue]));
  const changed = () =>
    fields.filter((field) => field.value !== served.get(field) || field.checked !== field.defaultChecked);
  const showState = () => {
    document.body.classList.toggle("unapplied", changed().length > 0);
    for (const list of form.querySelectorAll("select")) {
      // A name too long for the screen, at some 8 pixels a letter, is written out below its list.
      const name = list.selectedOptions[0]?.text ?? "";
      list.nextElementSibling.textContent = 8 * name.length > form.clientWidth - 40 ? name : "";
    }
  };

  // A choice with the mouse applies at once. Keys pass over other values on the way, so they wait for Enter.
  let byKeyboard = false;
  addEventListener("pointerdown", () => (byKeyboard = false));
  form.addEventListener("keydown", (event) => {
    byKeyboard = true;
    if (event.key === "Enter" && event.target.tagName === "SELECT" && changed().length) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  form.addEventListener("change", ({ target }) => {
    showState();
    if (target.tagName === "SELECT" && !byKeyboard) form.requestSubmit();
  });

  for (const search of form.querySelectorAll(".facet [type=search]")) {
    search.addEventListener("input", () => {
      for (const value of search.closest(".facet").querySelectorAll(".values label")) {
        value.hidden = !value.textContent.toLowerCase().includes(search.value.toLowerCase());
      }
    });
  }

  // Left out of the address: empty filters, those that a change has outdated, and days that nobody chose.
  form.addEventListener("formdata", ({ formData }) => {
    const edited = changed();
    const outdated = edited.flatMap((field) => field.dataset.resets?.split(" ") ?? []);
    const daysEdited = edited.some((field) => ["date", "time"].includes(field.type));
    for (const field of fields) {
      const unwanted = outdated.includes(field.name) || ("default" in field.dataset && !daysEdited);
      if (!field.value || (unwanted && !edited.includes(field))) formData.delete(field.name);
    }
  });

  // Back may bring the page as it was left, with the next page's choice in the form.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) form.reset();
    showState();
  });

  // The keyboard goes on where it was.
  const place = () => document.activeElement.closest(".facet")?.querySelector("summary") ?? document.activeElement;
  form.addEventListener("submit", () => byKeyboard && sessionStorage.setItem("focus", place().id));
  [...form.querySelectorAll("[id]")].find(({ id }) => id === sessionStorage.getItem("focus"))?.focus();
  sessionStorage.removeItem("focus");
}

// The static site has no server to sort, so its tables hold all rows and each heading has their orders.
for (const table of document.querySelectorAll("table[data-shown]")) {
  const rows = [...table.tBodies[0].rows];
  for (const button of table.querySelectorAll("[data-orders]")) {
    button.addEventListener("click", () => {
      const heading = button.parentElement;
      const way = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? button.dataset.first;
      table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.ariaSort = way;
      const sorted = JSON.parse(button.dataset.orders)[way].map((position) => rows[position]);
      sorted.forEach((row, place) => (row.hidden = place >= table.dataset.shown));
      table.tBodies[0].append(...sorted);
    });
  }
}

// On a phone, the current entry of a menu may be out of sight.
for (const entry of document.querySelectorAll("nav [aria-current]")) {
  entry.parentElement.scrollLeft = entry.offsetLeft - (entry.parentElement.clientWidth - entry.clientWidth) / 2;
}
