// Works out the sums by call path for a range of time, from what the timeline holds.
//
// Held calls give measured times. The time of the gaps under a path is shared out by the gap
// points. Samples then move time to counted calls, each as much as it moves in the whole run. What
// held calls lack of a path's calls and other amounts is divided as the shared-out time is.
/* exported sumRange */

/**
 * @typedef {object} RangeSums
 * @property {PathSums} sums
 * @property {boolean} isEstimate
 * @property {boolean} dividesAmounts
 * @property {Set<number>} cutFunctions whose self time is an estimate, since a call is cut
 * @property {Set<number>} estimatedFunctions whose calls are estimates
 *
 * @typedef {[number, number]} TimeRange
 */

/** @type {TimeRange} */
const ALL_TIME = [0, Infinity];

/** What was found in one range, by path. */
class RangeFindings {
  /**
   * @param {Profile} profile
   * @param {Track[]} tracks
   * @param {TimeRange} range
   */
  constructor(profile, tracks, range) {
    this.paths = profile.paths;
    this.tracks = tracks;
    this.range = range;
    this.measures = profile.data.measures;
    /** Time ends up with all that the path has; the other measures only with that of held calls. */
    this.self = profile.paths.newSums(this.measures.length).self;
    this.gapTime = new Float64Array(this.paths.count);
    /** The time that was shared out to the path or its callees, after finish(). */
    this.shared = new Float64Array(this.paths.count);
    this.hasGaps = false;
    this.cutsCalls = false;
    /** @type {Set<number>} */
    this.cutFunctions = new Set();
    this.hasCountedCalls = profile.data.countedCalls > 0;
    for (const track of tracks) this.addItems(track);
    this.heldTime = this.self[TIME].map((ns, path) => ns + this.gapTime[path]);
    this.shareGaps();
  }

  /** @param {Track} track */
  addItems(track) {
    const [from, to] = this.range;
    // The part of each item's elapsed time in the range that no callee covers.
    const inside = new Float64Array(track.count);
    const calleesInside = new Int32Array(track.count);
    for (let i = 0; i < track.count; i++) {
      const [begin, end] = track.rangeOf(i);
      const beginsInside = begin >= from && begin < to;
      if (!beginsInside && (begin >= to || end <= from)) continue;
      const elapsed = Math.min(end, to) - Math.max(begin, from);
      const isCut = !beginsInside || end > to;
      if (track.parents[i] >= 0) {
        inside[track.parents[i]] -= elapsed;
        calleesInside[track.parents[i]]++;
      }
      const share = isCut ? this.shareOfCut(track, i, inside[i] + elapsed, calleesInside[i]) : 1;
      this.cutsCalls ||= isCut;
      if (track.isGap(i)) this.addGap(track, i, share);
      else this.addCall(track, i, share, beginsInside);
    }
  }

  /**
   * How much of an item's self time lies in the range.
   * @param {Track} track
   * @param {number} item
   * @param {number} uncovered of its time in the range
   * @param {number} callees in the range
   */
  shareOfCut(track, item, uncovered, callees) {
    const cost = track.uncovered[item] - track.selves[item];
    if (track.isGap(item) || !cost) return uncovered / (track.uncovered[item] || 1);
    this.cutFunctions.add(track.siteOf(item).id);
    // The cost lies at the recorder's pauses and at the callees, if those were timed.
    const pauses = track.pausesIn(item);
    const paused = (/** @type {TimeRange} */ [from, to]) =>
      pauses.reduce(
        (sum, [begin, end]) => sum + Math.max(0, Math.min(end, to) - Math.max(begin, from)),
        0,
      );
    const [pausedInside, pausedInAll] = [paused(this.range), paused(ALL_TIME)];
    const costShare =
      this.hasCountedCalls || !track.calleeCounts[item]
        ? (uncovered - pausedInside) / (track.uncovered[item] - pausedInAll || 1)
        : callees / track.calleeCounts[item];
    const self = uncovered - pausedInside - (cost - pausedInAll) * costShare;
    return Math.max(0, Math.min(1, self / (track.selves[item] || 1)));
  }

  /**
   * @param {Track} track
   * @param {number} item
   * @param {number} share
   */
  addGap(track, item, share) {
    this.self[TIME][track.paths[item]] += share * track.selves[item];
    this.gapTime[track.paths[item]] += share * (track.totals[item] - track.selves[item]);
    this.hasGaps = true;
  }

  /**
   * @param {Track} track
   * @param {number} item
   * @param {number} share
   * @param {boolean} beginsInside
   */
  addCall(track, item, share, beginsInside) {
    const path = track.paths[item];
    const amounts = track.amountsOf(item);
    const isIdle = track.data.idle && amounts?.waited;
    if (!isIdle) this.self[TIME][path] += share * track.selves[item];
    if (beginsInside && (track.has(item, "counted") || !track.has(item, "resumed"))) {
      this.self[CALLS][path]++;
    }
    amounts?.own.forEach((amount, index) => {
      const measure = CALLS + 1 + index;
      if (!isIdle || this.measures[measure].name !== "blocked") {
        this.self[measure][path] += share * amount;
      }
    });
  }

  /**
   * @param {(track: Track) => Points} pointsOf
   * @returns {{owner: number, path: number, weight: number}[]} those in the range
   */
  points(pointsOf) {
    return this.tracks.flatMap((track) => {
      const { times, paths, owners, weights } = pointsOf(track);
      const found = [];
      for (let i = firstFrom(times, this.range[0]); times[i] < this.range[1]; i++) {
        if (owners[i] !== paths[i])
          found.push({ owner: owners[i], path: paths[i], weight: weights[i] });
      }
      return found;
    });
  }

  /**
   * @param {number} owner
   * @param {number} path
   * @param {number} ns
   */
  move(owner, path, ns) {
    this.self[TIME][path] += ns;
    this.self[TIME][owner] -= ns;
    this.shared[path] += ns;
    this.shared[owner] -= ns;
  }

  shareGaps() {
    const points = this.points((track) => track.gapPoints);
    const weights = new Float64Array(this.paths.count);
    for (const { owner, weight } of points) weights[owner] += weight;
    this.gapTime.forEach((ns, path) => (this.self[TIME][path] += ns));
    for (const { owner, path, weight } of points) {
      this.move(owner, path, (this.gapTime[owner] * weight) / weights[owner]);
    }
  }

  /**
   * For the whole run: the time that each sample of a path must move, so that it gets `times`.
   * @param {Float64Array} times
   */
  weighSamples(times) {
    const samples = this.points((track) => track.samples).sort((a, b) => b.path - a.path);
    const counts = new Float64Array(this.paths.count);
    const lacking = times.map((ns, path) => ns - this.self[TIME][path]);
    for (const { path } of samples) counts[path]++;
    const weightOf = (/** @type {number} */ path) =>
      Math.max(0, lacking[path]) / (counts[path] || 1);
    // Callees come first, since a path must also make up for what it gives to them.
    for (const { owner, path } of samples) lacking[owner] += weightOf(path);
    return lacking.map((_, path) => weightOf(path));
  }

  /** @param {Float64Array} sampleTimes by path */
  finish(sampleTimes) {
    const samples = this.points((track) => track.samples);
    const [asked, owned] = [new Float64Array(this.paths.count), this.self[TIME].slice()];
    for (const { owner, path } of samples) asked[owner] += sampleTimes[path];
    for (const { owner, path } of samples) {
      // The time outside all calls is not measured.
      const scale = owner && asked[owner] > owned[owner] ? owned[owner] / asked[owner] : 1;
      this.move(owner, path, sampleTimes[path] * (scale || 0));
    }
    this.self[TIME][0] = 0;
    for (let path = this.paths.count - 1; path > 0; path--) {
      this.shared[this.paths.parents[path]] += this.shared[path];
    }
    return this;
  }
}

/** @type {WeakMap<Profile, {whole: RangeFindings, sampleTimes: Float64Array}>} */
const wholeFindings = new WeakMap();

/** @param {Profile} profile */
function findWhole(profile) {
  let found = wholeFindings.get(profile);
  if (!found) {
    const whole = new RangeFindings(profile, profile.timeline?.tracks ?? [], ALL_TIME);
    const sampleTimes = whole.weighSamples(profile.sums.self[TIME]);
    wholeFindings.set(profile, (found = { whole: whole.finish(sampleTimes), sampleTimes }));
  }
  return found;
}

/**
 * @param {Profile} profile
 * @param {Track[]} tracks
 * @param {TimeRange} range
 * @returns {RangeSums}
 */
function sumRange(profile, tracks, range = ALL_TIME) {
  const { paths, data } = profile;
  const { whole, sampleTimes } = findWhole(profile);
  const part = new RangeFindings(profile, tracks, range).finish(sampleTimes);
  const lacksThreads = Boolean(data.timeline?.threadsLeftOut);
  const isEstimate = part.hasGaps || data.countedCalls > 0 || (lacksThreads && tracks.length > 1);
  const sums = { self: part.self, rest: paths.newSums(data.measures.length).rest };
  const estimatedFunctions = new Set();
  // How much of each path's activity lies in the range, for its callees that no sample found.
  const activity = new Float64Array(paths.count);

  for (let path = 1; isEstimate && path < paths.count; path++) {
    const wasFound = whole.shared[path] >= 1;
    const inherited = activity[paths.parents[path]];
    const share = wasFound ? Math.max(0, part.shared[path]) / whole.shared[path] : 0;
    const all = whole.heldTime[path] + whole.shared[path];
    activity[path] = all >= 1 ? (part.heldTime[path] + part.shared[path]) / all : inherited;
    for (let m = CALLS; m < data.measures.length; m++) {
      const [amount, held] = [profile.sums.self[m][path], whole.self[m][path]];
      if (m === CALLS && amount > held) estimatedFunctions.add(paths.functions[path]);
      if (amount < held && data.measures[m].unit === "ns") sums.self[m][path] *= amount / held;
      else if (m > CALLS) sums.self[m][path] += (amount - held) * (wasFound ? share : inherited);
      else sums.self[m][path] += Math.max(0, amount - held) * share;
    }
  }
  for (const amounts of sums.self)
    amounts.forEach((amount, i) => (amounts[i] = Math.round(amount)));
  const dividesAmounts = part.cutsCalls && data.measures.length > CALLS + 1;
  return { sums, isEstimate, dividesAmounts, estimatedFunctions, cutFunctions: part.cutFunctions };
}
