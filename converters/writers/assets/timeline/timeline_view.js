// Puts the timeline together: its lanes' names, its canvas and its tooltip.
/* exported TimelineView */

const MOST_OPEN_AT_FIRST = 2;

class TimelineView {
  /**
   * @param {Page} page
   * @param {Timeline} timeline
   */
  constructor(page, timeline) {
    const end = timeline.tracks.reduce((last, { data }) => Math.max(last, data.end), 0);
    const begin = timeline.tracks.reduce((first, { data }) => Math.min(first, data.begin), end);
    this.page = page;
    this.timeline = timeline;
    this.viewport = new Viewport(page.profile.data.range ?? [begin, end]);
    this.canvas = html("canvas", { tabindex: 0, role: "application", "aria-label": "Timeline" });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.names = html("div", { class: "lane-names" });
    this.scroller = html("div", { class: "lanes", tabindex: -1 }, this.canvas, this.names);
    this.tooltip = html("div", { class: "timeline-tooltip", role: "status", hidden: "" });
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {Map<Track, TrackLane>} */
    this.laneOf = new Map();
    /** @type {Marking[]} */
    this.markings = [];
    /** @type {Moment[][]} */
    this.chosenFlows = [];
    /** @type {TimeRange | undefined} */
    this.dragged = undefined;
    /** @type {Record<string, string>} */
    this.colours = {};
    this.hatching = makeHatching("gray");
    this.frame = 0;
    this.isRestoring = false;
    this.changes = new Changes();
    this.listen();
  }

  listen() {
    const { viewport, page, scroller, canvas } = this;
    viewport.addEventListener("change", () => {
      const span = [Math.floor(viewport.begin), Math.ceil(viewport.end)].join("~");
      if (!this.isRestoring) page.address.setQuietly({ window: viewport.isWhole ? "" : span });
      this.changes.has("window", page.address.get("window"));
      this.drawSoon();
    });
    scroller.addEventListener("scroll", () => this.drawSoon());
    new ResizeObserver(() => this.resize()).observe(scroller);
    canvas.addEventListener("keydown", (event) => pressTimelineKey(this, event));
    canvas.addEventListener("blur", () => this.showTooltip(undefined, 0, 0));
    listenForGestures(canvas, viewport, {
      point: (x, y) => this.showTooltip(this.thingAt(x, y), x, y),
      unpoint: () => this.showTooltip(undefined, 0, 0),
      tap: (x, y) => {
        const thing = this.thingAt(x, y);
        if (thing?.call) page.chooseCall(thing.call);
        else if (thing?.id !== undefined) page.chooseFunction(thing.id);
        this.showTooltip(thing, x, y);
      },
      doubleTap: (x, y) => {
        const { range } = this.thingAt(x, y) ?? {};
        if (range) page.address.set({ window: windowAround(range) });
        else viewport.zoom(3, x);
      },
      selects: (event, y) => page.canNarrow && (event.shiftKey || y < RULER_PIXELS),
      select: (fromX, toX, isDone) => {
        const inside = (/** @type {number} */ x) =>
          Math.round(viewport.time(Math.max(0, Math.min(x, viewport.width))));
        /** @type {TimeRange} */
        const range = [inside(Math.min(fromX, toX)), inside(Math.max(fromX, toX))];
        this.dragged = isDone ? undefined : range;
        if (isDone) page.address.set({ range: range.join("~") });
        this.drawSoon();
      },
      scroll: (pixels) => scroller.scrollBy(0, pixels),
    });
  }

  resize() {
    const { canvas, scroller } = this;
    const [width, height] = [
      Math.max(1, scroller.clientWidth - this.names.offsetWidth),
      scroller.clientHeight,
    ];
    this.viewport.width = width;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    this.draw();
  }

  /** The indexes of the tracks whose lanes are open. */
  get openTracks() {
    const busy = this.timeline.tracks.filter(({ data }) => !data.idle).map(({ index }) => index);
    const given = this.page.address.get("open");
    return given ? parseNumbers(given) : new Set(busy.length <= MOST_OPEN_AT_FIRST ? busy : []);
  }

  /**
   * What the address needs for a lane to be open or closed.
   * @param {Track} track
   * @param {boolean} isOpen
   */
  opening(track, isOpen) {
    const open = this.openTracks;
    if (isOpen) open.add(track.index);
    else open.delete(track.index);
    return { open: [...open].join(".") || "none" };
  }

  update() {
    const { page, changes, viewport } = this;
    const { address, search } = page;
    if (changes.has("lanes", address.get("open"), address.get("thread"))) this.layOut();
    if (changes.has("theme", page.isDark)) {
      this.colours = readColours(this.canvas);
      this.hatching = makeHatching(this.colours.faint);
    }
    if (changes.has("markings", page.chosenFunction, search))
      this.markings = markingsOf(page, this.colours);
    if (changes.has("window", address.get("window"))) {
      this.isRestoring = true;
      viewport.show(...(parseRange(address.get("window")) ?? viewport.bounds));
      this.isRestoring = false;
      this.showTooltip(undefined, 0, 0);
    }
    if (changes.has("call", address.get("call"))) {
      const call = page.chosenCall;
      this.chosenFlows = call ? this.timeline.flowsOf(call).map(({ steps }) => steps) : [];
      if (call) this.scrollTo(call);
    }
    this.drawSoon();
  }

  layOut() {
    const open = this.openTracks;
    const focused = [...this.names.querySelectorAll("button")].findIndex((each) =>
      each.matches(":focus"),
    );
    this.lanes = layOutLanes(this.timeline, ({ index }) => open.has(index));
    this.laneOf = new Map(
      this.lanes.flatMap((lane) => ("track" in lane ? [[lane.track, lane]] : [])),
    );
    this.names.replaceChildren();
    for (const lane of this.lanes) this.names.append(this.drawName(lane));
    this.names.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /** @param {Lane} lane */
  drawName(lane) {
    const { page } = this;
    const name = html("div");
    const element = html(
      "div",
      { class: "lane-name", style: `height: ${lane.bottom - lane.top}px` },
      name,
    );
    if ("counter" in lane) {
      const { counter } = lane;
      const most = html("small", {}, `up to ${formatCounter(counter, counter.most)}`);
      name.append(html("span", { title: counter.name }, counter.name, html("br"), most));
      return element;
    }
    const { track, isOpen } = lane;
    const isChosen = page.part.narrowing.track === track;
    const title = `Thread ${track.label} of ${track.process.program}, pid ${track.process.pid}`;
    const toggle = () => page.address.set(this.opening(track, !isOpen));
    const choose = () => page.address.set({ thread: isChosen ? "" : `${track.index}` });
    name.append(
      button(toggle, { "aria-expanded": `${isOpen}`, "aria-label": `Calls of ${track.label}` }),
      page.canNarrow
        ? button(choose, { "aria-pressed": `${isChosen}`, title }, track.label)
        : html("span", { title }, track.label),
    );
    element.classList.toggle("idle", track.data.idle);
    return element;
  }

  /** @param {HeldCall} call */
  topOf({ track, item }) {
    const lane = this.laneOf.get(track);
    return lane ? lane.callsTop + (lane.isOpen ? track.depthOf(item) * CALL_PIXELS : 0) : 0;
  }

  /**
   * @param {HeldCall} call
   * @param {number} rows that are to be in sight, from the call's own down
   */
  scrollTo(call, rows = 1) {
    const { scroller } = this;
    const y = this.topOf(call) - scroller.scrollTop;
    if (y < RULER_PIXELS || y > scroller.clientHeight - rows * CALL_PIXELS) {
      scroller.scrollBy(0, y - RULER_PIXELS - 2 * CALL_PIXELS);
    }
  }

  /**
   * @param {number} x
   * @param {number} y on the canvas
   */
  thingAt(x, y) {
    const down = y + this.scroller.scrollTop;
    const lane =
      y >= RULER_PIXELS && this.lanes.find((each) => each.top <= down && down < each.bottom);
    return lane ? thingAt(this.page.profile, lane, this.viewport, x, down) : undefined;
  }

  /**
   * @param {Thing | undefined} thing
   * @param {number} x
   * @param {number} y on the canvas
   */
  showTooltip(thing, x, y) {
    const { tooltip } = this;
    tooltip.hidden = !thing;
    if (!thing) return;
    tooltip.replaceChildren(...thing.lines.map((line) => html("div", {}, line)));
    const { left, top } = this.canvas.getBoundingClientRect();
    tooltip.style.left = "0";
    const { offsetWidth, offsetHeight } = tooltip;
    const fitsBelow = top + y + 18 + offsetHeight < innerHeight;
    tooltip.style.left = `${Math.max(0, Math.min(left + x + 12, document.body.clientWidth - offsetWidth - 4))}px`;
    tooltip.style.top = `${fitsBelow ? top + y + 18 : Math.max(0, top + y - 12 - offsetHeight)}px`;
  }

  drawSoon() {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { context, viewport, colours, hatching, markings, page, timeline } = this;
    const top = this.scroller.scrollTop;
    const bottom = top + this.canvas.height / devicePixelRatio;
    /** @type {Brush} */
    const brush = {
      context,
      viewport,
      profile: page.profile,
      colours,
      hatching,
      markings,
      top,
      bottom,
    };
    const range = this.dragged ?? page.part.narrowing.range;
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, -top * devicePixelRatio);
    context.font = '11px ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';
    context.lineWidth = 1.5;
    context.clearRect(0, top, viewport.width, bottom - top);
    for (const lane of this.lanes) {
      if (lane.bottom < top || lane.top > bottom) continue;
      if ("counter" in lane) {
        paintCounter(brush, lane);
      } else {
        paintStates(brush, lane);
        paintEvents(brush, lane);
        paintCalls(brush, lane);
      }
    }
    if (timeline.data.stretches.length) paintShade(brush, timeline.data.stretches, hatching);
    if (range) paintShade(brush, [range], colours.veil);
    paintArrows(brush, timeline, this.laneOf, this.chosenFlows);
    if (page.chosenCall) this.outline(page.chosenCall);
    paintRuler(brush, range);
  }

  /** @param {HeldCall} call */
  outline(call) {
    const { context, viewport } = this;
    const left = Math.max(-3, viewport.x(call.track.begins[call.item]));
    const right = Math.min(viewport.width + 3, viewport.x(call.track.ends[call.item]));
    context.strokeStyle = this.colours.ink;
    context.lineWidth = 2;
    if (right >= left)
      context.strokeRect(left - 1, this.topOf(call) - 1, right - left + 1, CALL_PIXELS + 1);
  }
}
