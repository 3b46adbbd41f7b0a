// One thread's part of the timeline. An item is a held call, or a gap of calls that were left out.
/* exported Track, firstFrom */

/**
 * @typedef {object} Points
 * @property {Float64Array} times
 * @property {Float64Array} paths
 * @property {Float64Array} owners the path whose measured time each shares out
 * @property {Float64Array} weights
 *
 * @typedef {{times: Float64Array, texts: string[]}} Events
 * @typedef {{begins: Float64Array, ends: Float64Array}} Spans in order of time
 * @typedef {{id: number, file: string, line: number}} Site
 */

const HAS_AMOUNTS = 1;
const LACKS_CAPTION = 2;
const FIRST_CALL_FLAG = 4;
const BRIEF_PIECE_NS = 10000;

/**
 * The index of the first of these sorted values that is at least `value`.
 * @param {ArrayLike<number>} values
 * @param {number} value
 */
function firstFrom(values, value, low = 0) {
  for (let high = values.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Items that do not overlap, in order of time. */
class Row {
  /**
   * @param {Track} track
   * @param {number[]} items
   */
  constructor(track, items) {
    this.items = items;
    this.ends = new Float64Array(items.length);
    for (let i = 0; i < items.length; i++) this.ends[i] = track.ends[items[i]];
  }
}

class Track {
  /**
   * @param {Timeline} timeline
   * @param {ThreadData} data
   * @param {number} index
   */
  constructor(timeline, data, index) {
    const { texts } = timeline;
    this.timeline = timeline;
    this.data = data;
    this.index = index;
    this.process = timeline.data.processes[data.process];
    this.label = `${data.tid} ${data.name}`;

    this.kinds = readColumn(data.items.kinds);
    this.count = this.kinds.length;
    this.ends = addUp(readColumn(data.items.ends));
    /** The elapsed time outside its callees. */
    this.uncovered = readColumn(data.items.durations);
    this.begins = this.ends.map((end, i) => end - this.uncovered[i]);
    this.totals = readColumn(data.items.costs).map((cost, i) => this.uncovered[i] - cost);
    /** For a gap, the self time of its caller. */
    this.selves = this.totals.slice();
    this.parents = new Int32Array(this.count);
    this.calleeCounts = new Int32Array(this.count);
    /** For a gap, its caller's. */
    this.paths = new Int32Array(this.count);
    /** A call's site, or the number of a gap's calls. */
    this.details = new Float64Array(this.count);
    this.flags = new Uint16Array(this.count);
    this.amountsAt = new Int32Array(this.count);
    this.amounts = readColumn(data.items.amounts);
    this.readDetails();
    this.link();
    this.rows = this.rowsOf(() => true);

    const captions = readColumn(data.items.captions);
    const captioned = [...addUp(readColumn(data.items.captioned))];
    this.captions = new Map(captioned.map((item, i) => [item, texts[captions[i]]]));
    const [waiting, locks, owners] = readRecords(data.waits, 3);
    this.waits = new Map(
      [...addUp(waiting)].map((item, i) => [item, { lock: texts[locks[i]], owner: owners[i] }]),
    );
    const waitItems = Float64Array.from(this.waits.keys());
    this.waitSpans = {
      items: waitItems,
      begins: waitItems.map((item) => this.begins[item]),
      ends: waitItems.map((item) => this.ends[item]),
    };
    const [pauseTimes, pauses] = readRecords(data.pauses, 2);
    this.pauses = { begins: addUp(pauseTimes), ends: pauses.map((ns, i) => pauseTimes[i] + ns) };
    this.gapPoints = this.readPoints(data.gapPoints, (path, time) => this.ownerOfGap(path, time));
    this.samples = this.readPoints(data.samples, (path, _, counted) =>
      timeline.paths.ancestor(path, counted),
    );
    const intervals = this.samples.times
      .map((time, i, all) => (all[i + 1] ?? Infinity) - time)
      .sort();
    this.sampleSpacing = intervals[intervals.length >> 1] ?? 0;
    const [begins, durations, ...spent] = readRecords(data.states, 5);
    this.states = { begins: addUp(begins), ends: durations.map((ns, i) => begins[i] + ns), spent };
    this.marks = this.readEvents(data.marks);
    this.flowSteps = this.readEvents(data.flowSteps);
  }

  readDetails() {
    const { items } = this.data;
    const [sites, flags] = [readColumn(items.sites), readColumn(items.flags)];
    const [gapCalls, gapRests] = [readColumn(items.gapCalls), readColumn(items.gapRests)];
    for (let i = 0, call = 0, gap = 0, amounts = 0; i < this.count; i++) {
      if (this.isGap(i)) {
        this.details[i] = gapCalls[gap];
        this.selves[i] = gapRests[gap++];
      } else {
        this.details[i] = sites[call];
        this.flags[i] = flags[call++];
        this.amountsAt[i] = amounts;
        if (this.flags[i] & HAS_AMOUNTS) amounts += 1 + 2 * this.timeline.amountCount;
      }
    }
  }

  link() {
    /** @type {number[]} */
    const open = [];
    for (let i = this.count - 1; i >= 0; i--) {
      const depth = this.depthOf(i);
      const parent = (this.parents[i] = depth ? open[depth - 1] : -1);
      this.paths[i] = depth ? this.paths[parent] : 0;
      if (depth) {
        this.calleeCounts[parent]++;
        this.selves[parent] -= this.totals[i];
        this.uncovered[parent] -= this.ends[i] - this.begins[i];
      }
      if (this.isGap(i)) continue;
      open[depth] = i;
      this.paths[i] = this.timeline.paths.child(this.paths[i], this.siteOf(i).id);
    }
  }

  /** @param {(item: number) => boolean} isChosen */
  rowsOf(isChosen) {
    /** @type {number[][]} */
    const rows = [];
    for (let i = 0; i < this.count; i++) if (isChosen(i)) (rows[this.depthOf(i)] ??= []).push(i);
    return Array.from(rows, (items = []) => new Row(this, items));
  }

  /**
   * @param {Packed} packed
   * @param {(path: number, time: number, weight: number) => number} ownerOf
   * @returns {Points}
   */
  readPoints(packed, ownerOf) {
    const [times, numbers, weights] = readRecords(packed, 3);
    const paths = numbers.map((number) => this.timeline.pointPaths[number]);
    const owners = addUp(times).map((time, i) => ownerOf(paths[i], time, weights[i]));
    // A point is written as its call ends, and so after the points of its callees.
    const order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]);
    const sorted = (/** @type {Float64Array} */ values) => values.map((_, i) => values[order[i]]);
    return {
      times: sorted(times),
      paths: sorted(paths),
      owners: sorted(owners),
      weights: sorted(weights),
    };
  }

  /**
   * The path of the held call around a left-out one, or else `path` itself.
   * @param {number} path
   * @param {number} time
   */
  ownerOfGap(path, time) {
    const { parents, depths } = this.timeline.paths;
    for (let owner = path; owner;) {
      owner = parents[owner];
      const item = this.itemAt(depths[owner], time);
      if (item >= 0) return this.isGap(item) && this.paths[item] === owner ? owner : path;
    }
    return path;
  }

  /**
   * @param {Packed} packed
   * @returns {Events}
   */
  readEvents(packed) {
    const [times, numbers] = readRecords(packed, 2);
    return { times: addUp(times), texts: Array.from(numbers, (n) => this.timeline.texts[n]) };
  }

  /**
   * The item in a row that is nearest to `time`, and at most `slack` away; or -1.
   * @param {number} depth
   * @param {number} time
   */
  itemAt(depth, time, slack = 0) {
    const row = this.rows[depth];
    if (!row) return -1;
    const next = firstFrom(row.ends, time);
    const toNext = next < row.ends.length ? this.begins[row.items[next]] - time : Infinity;
    const toLast = next ? time - row.ends[next - 1] : Infinity;
    return Math.min(toNext, toLast) > slack ? -1 : row.items[toNext <= toLast ? next : next - 1];
  }

  /** @param {number} time */
  innermostCallAt(time) {
    let found = -1;
    for (let depth = 0; ; depth++) {
      const item = this.itemAt(depth, time);
      if (item < 0 || this.isGap(item)) return found;
      found = item;
    }
  }

  /**
   * The longest held call of a row that overlaps these times, or -1.
   * @param {number} depth
   * @param {number} begin
   * @param {number} end
   */
  longestIn(depth, begin, end) {
    const { items = [], ends = [] } = this.rows[depth] ?? {};
    let longest = -1;
    for (let at = firstFrom(ends, begin); this.begins[items[at]] <= end; at++) {
      const item = items[at];
      if (!this.isGap(item) && !(this.totals[item] <= this.totals[longest])) longest = item;
    }
    return longest;
  }

  /**
   * The recorder's pauses in a call's own code.
   * @param {number} call
   */
  pausesIn(call) {
    const { begins, ends } = this.pauses;
    /** @type {TimeRange[]} */
    const found = [];
    for (let i = firstFrom(begins, this.begins[call]); ends[i] <= this.ends[call]; i++) {
      const middle = (begins[i] + ends[i]) / 2;
      if (this.itemAt(this.depthOf(call) + 1, middle) < 0) found.push([begins[i], ends[i]]);
    }
    return found;
  }

  /** @param {number} call */
  longestCallee(call) {
    return this.longestIn(this.depthOf(call) + 1, this.begins[call] + 1, this.ends[call] - 1);
  }

  /**
   * The call, and then each callee of the last that has over half of the call's time.
   * @param {number} call
   */
  heavyChain(call) {
    const chain = [];
    for (
      let at = call;
      at === call || this.totals[at] > this.totals[call] / 2;
      at = this.longestCallee(at)
    ) {
      chain.push(at);
    }
    return chain;
  }

  /**
   * @param {number} item
   * @returns {TimeRange}
   */
  rangeOf(item) {
    return [this.begins[item], this.ends[item]];
  }

  /** @param {number} item */
  isGap(item) {
    return this.kinds[item] < 0;
  }

  /** @param {number} item */
  depthOf(item) {
    return this.isGap(item) ? -1 - this.kinds[item] : this.kinds[item];
  }

  /** @param {number} call */
  siteOf(call) {
    return this.timeline.sites[this.details[call]];
  }

  /**
   * @param {number} call
   * @param {typeof CALL_FLAGS[number]} flag
   */
  has(call, flag) {
    return Boolean(this.flags[call] & (FIRST_CALL_FLAG << CALL_FLAGS.indexOf(flag)));
  }

  /** @param {number} call */
  lacksCaption(call) {
    return Boolean(this.flags[call] & LACKS_CAPTION);
  }

  /**
   * Of the measures after time and calls.
   * @param {number} call
   */
  amountsOf(call) {
    if (!(this.flags[call] & HAS_AMOUNTS)) return undefined;
    const { amounts } = this;
    const at = this.amountsAt[call];
    const own = Array.from(
      { length: this.timeline.amountCount },
      (_, i) => amounts[at + 1 + 2 * i],
    );
    const total = own.map((amount, i) => amount + amounts[at + 2 + 2 * i]);
    return { waited: amounts[at] > 0, own, total };
  }

  /**
   * Whether its duration says something about the function.
   * @param {number} call
   */
  canBeSlow(call) {
    if (!this.flags[call]) return true;
    const isBrief = this.has(call, "counted") && this.totals[call] < BRIEF_PIECE_NS;
    const isIdle = this.data.idle && this.amountsOf(call)?.waited;
    return !isBrief && !isIdle && !this.has(call, "tail loop") && !this.has(call, "inherited");
  }
}
