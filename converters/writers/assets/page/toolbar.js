// The controls that all views share. Each writes to the address, and shows what the address says.
/* exported Toolbar */

class Toolbar {
  /** @param {Page} page */
  constructor(page) {
    const { address } = page;
    this.page = page;
    this.search = /** @type {HTMLInputElement} */ (element("search"));
    this.measure = /** @type {HTMLSelectElement} */ (element("measure"));
    this.system = /** @type {HTMLInputElement} */ (element("system"));
    this.tabs = new Map(
      Array.from(page.views, ([tab, { label }]) => [
        tab,
        button(() => address.set({ tab }), { role: "tab" }, label),
      ]),
    );
    this.changes = new Changes();
    element("tabs").append(...this.tabs.values());
    this.measure.append(...page.profile.data.measures.map(({ name }) => html("option", {}, name)));

    this.search.addEventListener("input", () => address.set({ search: this.search.value }, true));
    this.search.addEventListener(
      "keydown",
      ({ key }) => key === "Enter" && page.view.goToNextMatch?.(),
    );
    this.measure.addEventListener("change", () =>
      address.set({ measure: this.measure.value, sort: "" }),
    );
    this.system.addEventListener("change", () =>
      address.set({ system: this.system.checked ? "" : "hide" }),
    );
    element("theme").addEventListener("click", () => {
      address.set({ theme: page.isDark ? "light" : "dark" }, true);
      // A reload takes the address as it was before "beforeunload".
      address.flush();
    });
    addEventListener("keydown", (event) => {
      if (event.key === "/" && document.activeElement !== this.search) {
        event.preventDefault();
        this.search.select();
        this.search.focus();
      } else if (event.key === "Escape") {
        address.set({ search: "" }, true);
      }
    });
  }

  drawChips() {
    const { address, part, profile } = this.page;
    const { range, track, focus, hidden } = part.narrowing;
    const nameOf = (/** @type {number} */ id) => fitName(profile.functionOf(id), 30);
    /** @type {(label: string, changes: AddressChanges) => HTMLElement} */
    const chip = (label, changes) =>
      button(() => address.set(changes), { class: "chip", title: "Undo this" }, label);
    const from = range && formatMoment(range[0], (range[1] - range[0]) / 100);
    return [
      ...(range
        ? [chip(`${formatDuration(range[1] - range[0])} from ${from}`, { range: "" })]
        : []),
      ...(track ? [chip(`Thread ${track.label}`, { thread: "" })] : []),
      ...(focus === undefined ? [] : [chip(`Focus on ${nameOf(focus)}`, { focus: "", zoom: "" })]),
      ...[...hidden].map((id) =>
        chip(`Hide ${nameOf(id)}`, { hide: [...hidden].filter((each) => each !== id).join(".") }),
      ),
    ];
  }

  update() {
    const { page } = this;
    const { address, part } = page;
    if (this.search.value !== address.get("search")) this.search.value = address.get("search");
    this.measure.selectedIndex = page.measure;
    this.system.checked = !part.narrowing.hidesSystem;
    for (const [tab, each] of this.tabs) each.setAttribute("aria-selected", `${tab === page.tab}`);
    if (this.changes.has("selection", part)) element("chips").replaceChildren(...this.drawChips());
    // The other views have only time, of the whole run, whatever these controls say.
    const showsPart = ["flame", "tree", "functions"].includes(page.tab);
    this.measure.hidden = element("system-label").hidden = !showsPart;
    element("caveat").textContent = showsPart ? part.caveat : "";
  }
}
