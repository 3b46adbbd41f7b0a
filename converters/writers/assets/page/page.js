// Puts the page together: reads the address, and tells each view what is chosen.

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {() => void} [goToNextMatch]
 */

class Page {
  /** @param {PageData} data */
  constructor(data) {
    this.profile = new Profile(data);
    this.address = new Address();
    this.changes = new Changes();
    this.prefersDark = matchMedia("(prefers-color-scheme: dark)");
    /** A summary's sums cannot be divided by time or thread. */
    this.canNarrow = !data.sampled;
    this.part = this.readPart();
    this.search = this.profile.search("");
    /** @type {Map<string, {label: string, make: () => View, made?: View}>} */
    this.views = this.listViews();
    this.toolbar = new Toolbar(this);
    this.panel = new Panel(this, element("panel"));
    this.timelineView = this.profile.timeline && this.showTimeline(this.profile.timeline);
    showHeader(data);
    this.address.addEventListener("change", () => this.update());
    this.prefersDark.addEventListener("change", () => this.update());
    // A browser may put back what the controls had when the page was left.
    addEventListener("pageshow", () => this.update());
    this.update();
  }

  listViews() {
    const { timeline, sources, data } = this.profile;
    const { comparison } = data;
    const views = new Map();
    if (comparison)
      views.set("comparison", {
        label: "Comparison",
        make: () => new ComparisonView(this, comparison),
      });
    views.set("flame", { label: "Flame graph", make: () => new FlameView(this) });
    views.set("tree", { label: "Call tree", make: () => new TreeView(this) });
    views.set("functions", { label: "Functions", make: () => new FunctionsView(this) });
    if (timeline) views.set("locks", { label: "Locks", make: () => new LocksView(this, timeline) });
    if (sources)
      views.set("source", { label: "Source", make: () => new SourceView(this, sources) });
    return views;
  }

  /** @param {Timeline} timeline */
  showTimeline(timeline) {
    const view = new TimelineView(this, timeline);
    const { viewport } = view;
    const select = () => this.narrowTo([viewport.begin, viewport.end], undefined);
    element("timeline").hidden = false;
    if (!this.canNarrow) for (const help of document.querySelectorAll(".narrowing")) help.remove();
    element("timeline").append(
      view.scroller,
      view.tooltip,
      note(...describeTimeline(this.profile, timeline)),
    );
    element("timeline-tools").prepend(
      button(() => viewport.zoom(2), { "aria-label": "Zoom in" }, "+"),
      button(() => viewport.zoom(1 / 2), { "aria-label": "Zoom out" }, "−"),
      button(() => this.address.set({ window: "" }), {}, "Whole run"),
      ...(this.canNarrow ? [button(select, {}, "Select what is shown")] : []),
    );
    return view;
  }

  /** @param {string} index */
  trackAt(index) {
    return /^\d+$/.test(index) ? this.profile.timeline?.tracks[Number(index)] : undefined;
  }

  /** @param {AddressKey} key */
  functionIn(key) {
    const [id] = parseNumbers(this.address.get(key));
    return this.profile.byId.get(id);
  }

  /** @returns {RunPart} */
  readPart() {
    const [range, thread, focus, hide, system] = /** @type {const} */ ([
      "range",
      "thread",
      "focus",
      "hide",
      "system",
    ]).map((key) => this.address.get(key));
    if (!this.changes.has("part", range, thread, focus, hide, system)) return this.part;
    return new RunPart(this.profile, {
      range: this.canNarrow ? parseRange(range) : undefined,
      track: this.canNarrow ? this.trackAt(thread) : undefined,
      focus: this.functionIn("focus")?.id,
      hidden: new Set([...parseNumbers(hide)].filter((id) => this.profile.byId.has(id))),
      hidesSystem: system === "hide",
    });
  }

  get isDark() {
    const theme = this.address.get("theme");
    return theme === "dark" || (theme !== "light" && this.prefersDark.matches);
  }

  get measure() {
    return Math.max(
      0,
      this.profile.data.measures.findIndex(({ name }) => name === this.address.get("measure")),
    );
  }

  get tab() {
    return this.views.has(this.address.get("tab"))
      ? this.address.get("tab")
      : [...this.views.keys()][0];
  }

  /** A view is made when it is first shown. */
  get view() {
    const entry = /** @type {{make: () => View, made?: View}} */ (this.views.get(this.tab));
    return (entry.made ??= entry.make());
  }

  get chosenFunction() {
    return this.functionIn("function");
  }

  /** @returns {HeldCall | undefined} */
  get chosenCall() {
    const [thread, number] = this.address.get("call").split(".");
    const [track, item] = [this.trackAt(thread), Number(number)];
    return track && track.kinds[item] >= 0 ? { track, item } : undefined;
  }

  /**
   * @param {number | undefined} id
   * @returns {AddressChanges}
   */
  choosing(id) {
    return id === this.chosenFunction?.id ? {} : { function: `${id ?? ""}`, call: "", line: "" };
  }

  /** @param {number | undefined} id */
  chooseFunction(id) {
    this.address.set(this.choosing(id));
  }

  /**
   * @param {HeldCall} call
   * @param {AddressChanges} more
   */
  chooseCall({ track, item }, more = {}, isSmallStep = false) {
    const changes = { ...this.choosing(track.siteOf(item).id), call: `${track.index}.${item}` };
    this.address.set({ ...changes, ...more }, isSmallStep);
  }

  /**
   * @param {HeldCall} call
   * @param {TimeRange} range to show
   */
  revealCall(call, range = call.track.rangeOf(call.item)) {
    this.chooseCall(call, {
      window: windowAround(range),
      ...this.timelineView?.opening(call.track, true),
    });
    this.timelineView?.scrollTo(call, call.track.heavyChain(call.item).length);
    element("timeline").scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Moment} moment
   * @param {TimeRange} range to show
   */
  revealMoment({ track, time }, range) {
    const item = track.innermostCallAt(time);
    if (item >= 0) this.revealCall({ track, item }, range);
    else this.address.set({ window: windowAround(range) });
  }

  /**
   * @param {TimeRange} range
   * @param {Track | undefined} track
   */
  narrowTo([begin, end], track) {
    const range = `${Math.floor(begin)}~${Math.max(Math.ceil(end), begin + 1)}`;
    this.address.set({ range, ...(track && { thread: `${track.index}` }) });
  }

  /**
   * @param {string} file
   * @param {number} line
   * @param {number} [preferred] a function
   */
  showLine(file, line, preferred) {
    const about = this.profile.sources?.functionAt(file, line, preferred);
    if (about) this.address.set({ ...this.choosing(about.id), tab: "source", line: `${line}` });
  }

  update() {
    const query = this.address.get("search");
    document.documentElement.style.colorScheme = this.isDark ? "dark" : "light";
    this.part = this.readPart();
    if (this.changes.has("search", query)) this.search = this.profile.search(query);
    this.toolbar.update();
    this.panel.update();
    if (this.changes.has("tab", this.tab)) element("view").replaceChildren(this.view.element);
    this.view.update();
    this.timelineView?.update();
  }
}

addEventListener("DOMContentLoaded", () => new Page(/** @type {PageData} */ (embeddedData())));
