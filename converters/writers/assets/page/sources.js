// The text of the functions, and the call sites in each.
/* exported Sources */

/**
 * @typedef {{source: SourceData, end: number}} Extent
 * @typedef {Neighbour & {caller: FunctionData, file: string, line: number}} CallSite
 */

class Sources {
  /**
   * @param {Profile} profile
   * @param {SourceData[]} sources
   */
  constructor(profile, sources) {
    const { callSites = "", texts } = profile.data;
    const [callers, files, lines, callees, calls, totals] = readRecords(callSites, 6);
    this.profile = profile;
    this.byFile = new Map(sources.map((source) => [source.file, source]));
    /** @type {Map<number, Extent>} by function */
    this.extents = new Map();
    for (const source of sources) {
      const [ids, ends] = readRecords(source.extents, 2);
      ids.forEach((id, i) => this.extents.set(id, { source, end: ends[i] }));
    }
    /** @type {CallSite[]} the longest first */
    this.sites = Array.from(callers, (id, i) => {
      const about = profile.functionOf(callees[i]);
      const sums = {
        calls: calls[i],
        estimated: Boolean(about.estimated || about.callersEstimated),
        total: totals[i],
      };
      return {
        caller: profile.functionOf(id),
        file: texts[files[i]],
        line: lines[i],
        about,
        ...sums,
      };
    }).sort((a, b) => b.total - a.total);
  }

  /**
   * @param {FunctionData} about
   * @param {{file: string, line: number}} place
   */
  holds(about, { file, line }) {
    return (
      about.file === file && about.line <= line && line <= (this.extents.get(about.id)?.end ?? -1)
    );
  }

  /**
   * A function's own call sites, and those of the regions and lambdas in it.
   * @param {FunctionData} about
   */
  sitesOf(about) {
    return this.sites.filter(
      (site) =>
        site.caller === about ||
        (site.caller.line > about.line &&
          this.holds(about, site.caller) &&
          this.holds(about, site)),
    );
  }

  /**
   * A function whose source shows this line: `preferred` if it does, or else the innermost.
   * @param {string} file
   * @param {number} line
   * @param {number} [preferred]
   */
  functionAt(file, line, preferred) {
    const around = this.profile.data.functions.filter((about) => this.holds(about, { file, line }));
    const callers = this.sites
      .filter((site) => site.file === file && site.line === line)
      .map((site) => site.caller);
    const all = [
      ...around.sort((a, b) => b.line - a.line),
      ...callers.filter(({ id }) => this.extents.has(id)),
    ];
    return all.find(({ id }) => id === preferred) ?? all.at(0);
  }

  /**
   * The lines of a file that the page has, by their numbers.
   * @param {string} file
   */
  linesOf(file) {
    /** @type {string[]} */
    const texts = [];
    let number = 0;
    for (const entry of this.byFile.get(file)?.lines ?? []) {
      if (typeof entry === "number") number = entry;
      else texts[number++] = entry;
    }
    return texts;
  }

  /**
   * @param {FunctionData} about
   * @returns {string} why the page lacks its text
   */
  whyAbsent({ file, system }) {
    const problem = this.byFile.get(file)?.problem;
    if (!file) return "It is in a library, and has no source.";
    if (system) return "It is from a system header, whose text the page leaves out.";
    return problem ? `${file} was not read: ${problem}.` : "Its text is not in the page.";
  }
}
