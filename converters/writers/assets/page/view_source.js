// A function's text, with the calls and time of each call site beside its line.
/* exported Sources, SourceView */

/** @typedef {{source: SourceData, end: number}} Extent */

class Sources {
  /** @param {SourceData[]} sources */
  constructor(sources) {
    this.all = sources;
    /** @type {Map<number, Extent>} by function */
    this.extents = new Map();
    for (const source of sources) {
      const [ids, ends] = readRecords(source.extents, 2);
      ids.forEach((id, i) => this.extents.set(id, { source, end: ends[i] }));
    }
  }

  /**
   * The innermost function that has this line. Of a template's instances, it is `preferred`.
   * @param {Profile} profile
   * @param {string} file
   * @param {number} line
   * @param {number} [preferred]
   */
  functionAt(profile, file, line, preferred) {
    const around = profile.data.functions.filter(
      (about) =>
        about.file === file &&
        about.line <= line &&
        line <= (this.extents.get(about.id)?.end ?? -1),
    );
    return (
      around.find(({ id }) => id === preferred) ?? around.sort((a, b) => b.line - a.line).at(0)
    );
  }

  /**
   * @param {FunctionData} about
   * @returns {string} why the page lacks its text
   */
  whyAbsent({ file, system }) {
    const problem = this.all.find((source) => source.file === file)?.problem;
    if (!file) return "It is in a library, and has no source.";
    if (system) return "It is from a system header, whose text the page leaves out.";
    return problem ? `${file} was not read: ${problem}.` : "Its text is not in the page.";
  }
}

/** @param {SourceData} source */
function linesOf(source) {
  /** @type {string[]} */
  const texts = [];
  let number = 0;
  for (const entry of source.lines) {
    if (typeof entry === "number") number = entry;
    else texts[number++] = entry;
  }
  return texts;
}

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
   * The call sites of a file by line, the longest first.
   * @param {SourceData} source
   */
  sitesOf(source) {
    const [lines, ids, calls, totals] = readRecords(source.sites, 4);
    /** @type {Map<number, Neighbour[]>} */
    const sites = new Map();
    lines.forEach((line, i) => {
      const about = this.page.profile.functionOf(ids[i]);
      addToList(sites, line, {
        about,
        calls: calls[i],
        estimated: Boolean(about.estimated),
        total: totals[i],
      });
    });
    for (const list of sites.values()) list.sort((a, b) => b.total - a.total);
    return sites;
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
      html("span", { class: "share", style: share }, formatDuration(total)),
      html("span", {}, `${formatCalls(calls, estimated)}×`),
      button(
        () => this.page.chooseFunction(about.id),
        { class: "link", title: about.name },
        fitName(about, 24),
      ),
    );
  }

  /**
   * @param {FunctionData} about
   * @param {Extent} extent
   * @param {number} chosenLine
   */
  drawText(about, { source, end }, chosenLine) {
    const [texts, sites] = [linesOf(source), this.sitesOf(source)];
    const body = html("tbody");
    for (let line = about.line; line <= end; line++) {
      const calls = (sites.get(line) ?? []).map((site) => this.drawSite(site, about.total));
      const cells = [
        html("td", {}, ...calls),
        html("td", {}, `${line}`),
        html("td", {}, texts[line]),
      ];
      body.append(html("tr", { "aria-selected": `${line === chosenLine}` }, ...cells));
    }
    const { sampled } = this.page.profile.data;
    const place = `${source.file}:${about.line}. `;
    const explanation = sampled
      ? "A summary does not tell call sites apart."
      : "Beside each line are the time and the number of the calls that it made, in the whole run and in all copies of the code.";
    return [
      note(place + explanation),
      ...(source.current
        ? []
        : [
            html(
              "p",
              { class: "alarm" },
              "The file is not as it was compiled, so figures may stand beside the wrong lines.",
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
