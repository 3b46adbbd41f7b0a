// A function's text, with the calls and time of each call site beside its line.
/* exported SourceView */

class SourceView {
  /**
   * @param {Page} page
   * @param {Sources} sources
   */
  constructor(page, sources) {
    this.page = page;
    this.sources = sources;
    this.element = html("div");
    this.changes = new Changes();
  }

  /**
   * @param {Neighbour} site
   * @param {number} whole
   */
  drawSite({ about, calls, estimated, total }, whole) {
    const share = `--share: ${Math.min(1, total / (whole || 1))}`;
    return html(
      "div",
      { class: "site" },
      html(
        "span",
        { class: "share", style: share },
        (about.counted && about.uncertain ? "~" : "") + formatDuration(total),
      ),
      html("span", {}, `${formatCalls(calls, estimated)}×`),
      button(
        () => this.page.chooseFunction(about.id),
        { class: "link", title: about.name },
        fitName(about, 24),
      ),
    );
  }

  /**
   * The function's lines, and then the lines of inlined code from which it made calls.
   * @param {FunctionData} about
   * @param {number} end
   * @param {number} chosenLine
   */
  drawLines(about, end, chosenLine) {
    const { sources } = this;
    const body = html("tbody");
    /** @type {Map<string, CallSite[]>} */
    const byPlace = new Map();
    for (const site of sources.sitesOf(about))
      addToList(byPlace, `${site.file}:${site.line}`, site);
    /** @type {(sites: CallSite[], line: number, ...code: (Node | string)[]) => void} */
    const addLine = (sites, line, ...code) => {
      const calls = html("td", {}, ...sites.map((site) => this.drawSite(site, about.total)));
      const attributes = { "aria-selected": `${line > 0 && line === chosenLine}` };
      body.append(
        html("tr", attributes, calls, html("td", {}, `${line || ""}`), html("td", {}, ...code)),
      );
    };
    const texts = sources.linesOf(about.file);
    for (let line = about.line; line <= end; line++) {
      addLine(byPlace.get(`${about.file}:${line}`) ?? [], line, texts[line]);
    }
    const outside = [...byPlace.values()].filter(([site]) => !sources.holds(about, site));
    if (outside.length)
      addLine([], 0, html("b", {}, "Calls from inlined code, or from a line that is not known"));
    for (const sites of outside) {
      const [{ file, line }] = sites;
      const text = (file === about.file ? texts : sources.linesOf(file))[line] ?? "";
      addLine(sites, line, html("span", { class: "note" }, file), " ", text.trim());
    }
    return body;
  }

  /**
   * @param {FunctionData} about
   * @param {Extent} extent
   * @param {number} chosenLine
   */
  drawText(about, { source, end }, chosenLine) {
    const body = this.drawLines(about, end, chosenLine);
    const { sampled } = this.page.profile.data;
    const place = `${source.file}:${about.line}. `;
    const explanation = sampled
      ? "A summary does not tell call sites apart."
      : "Beside each line are the time and the number of the calls that it made, in the whole run.";
    return [
      note(place + explanation),
      ...(source.current
        ? []
        : [
            html(
              "p",
              { class: "alarm" },
              "The file does not match the trace, so figures may stand beside the wrong lines.",
            ),
          ]),
      html(
        "div",
        { class: "scroller", tabindex: 0 },
        html("table", { class: "source", "aria-label": "Source" }, body),
      ),
    ];
  }

  update() {
    const { profile, chosenFunction, address } = this.page;
    const line = Number(address.get("line"));
    if (!this.changes.has("text", chosenFunction, line)) return;
    const about =
      chosenFunction ?? profile.data.functions.find(({ id }) => this.sources.extents.has(id));
    const extent = about && this.sources.extents.get(about.id);
    if (about && extent) this.element.replaceChildren(...this.drawText(about, extent, line));
    else
      this.element.replaceChildren(
        note(about ? this.sources.whyAbsent(about) : "No source was found."),
      );
    const row = this.element.querySelector('[aria-selected="true"]');
    if (row instanceof HTMLElement) this.element.lastElementChild?.scrollTo(0, row.offsetTop - 60);
  }
}
