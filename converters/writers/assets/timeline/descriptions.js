// The words for what the timeline shows.
/* exported describeItem, describeSample, describeState, describeEvent, describeCounter */
/* exported formatCounter, formatDuration, marksOf, momentOf */

const MOST_SAMPLE_CALLERS = 8;

/** @param {number} ns */
function formatDuration(ns) {
  return formatAmount(ns, "ns");
}

/** @param {number} time */
function momentOf(time) {
  return formatMoment(time, time < 1e9 ? 1e3 : 1e5);
}

/**
 * @param {Counter} counter
 * @param {number} value
 */
function formatCounter({ unit }, value) {
  return unit
    ? formatAmount(value, unit)
    : value.toLocaleString("en-US", { maximumSignificantDigits: 15 });
}

/** @param {HeldCall} call */
function marksOf({ track, item }) {
  const has = (/** @type {typeof CALL_FLAGS[number]} */ flag) => track.has(item, flag);
  const implied = [has("counted") && "resumed", has("end not kept") && "suspended", "inherited"];
  return CALL_FLAGS.filter((flag) => has(flag) && !implied.includes(flag))
    .map((flag) => ` [${flag}]`)
    .join("");
}

/** @param {HeldCall} call */
function describeWait({ track, item }) {
  const wait = track.waits.get(item);
  if (!wait) return [];
  const explained = track.timeline.waits.find(
    ({ waiter, data }) => waiter === track && data.begin === track.begins[item],
  );
  const owner = wait.owner ? [`held by thread ${wait.owner} as the wait began`] : [];
  return [`waits for ${wait.lock}`, ...(explained ? [explained.data.explanation] : owner)];
}

/**
 * @param {Profile} profile
 * @param {Track} track
 * @param {number} item
 * @returns {Thing}
 */
function describeItem(profile, track, item) {
  const range = track.rangeOf(item);
  const place = `at ${momentOf(range[0])} in thread ${track.label}`;
  if (track.isGap(item)) {
    const time = formatDuration(track.totals[item] - track.selves[item]);
    const calls = `${formatCount(track.details[item])} timed calls of ${time} in all`;
    const advice = `“ctrace html --range ${range[0]}ns~${range[1] + 1}ns” has more detail.`;
    return { lines: ["Left out", calls, place, advice], range };
  }
  const call = { track, item };
  const { id, file, line } = track.siteOf(item);
  const [total, elapsed] = [track.totals[item], range[1] - range[0]].map(formatDuration);
  const amounts = (track.amountsOf(item)?.total ?? []).flatMap((amount, index) => {
    const { name, unit } = profile.data.measures[CALLS + 1 + index];
    return amount ? [`${name} ${formatAmount(amount, unit)}`] : [];
  });
  const lines = [
    profile.functionOf(id).name,
    track.captions.get(item) ?? "",
    track.lacksCaption(item) ? "(its caption was left out to keep the page small)" : "",
    (track.has(item, "counted") ? "at least " : "") +
      total +
      (total === elapsed ? "" : ` (${elapsed} with the probes' cost)`) +
      marksOf(call),
    place,
    amounts.join(", "),
    ...describeWait(call),
    file && `called at ${file}:${line}`,
  ];
  return { lines: lines.filter(Boolean), call, id, range };
}

/**
 * @param {Profile} profile
 * @param {Track} track
 * @param {number} index
 * @param {number} up how many calls from the innermost the one in question is
 * @returns {Thing}
 */
function describeSample(profile, { samples }, index, up) {
  const { paths } = profile;
  const names = [];
  for (let path = samples.paths[index]; path; path = paths.parents[path]) {
    names.push(fitName(profile.functionOf(paths.functions[path]), 40));
  }
  const stack = [
    ...names.slice(0, MOST_SAMPLE_CALLERS),
    ...(names[MOST_SAMPLE_CALLERS] ? ["…"] : []),
  ];
  const id = paths.functions[paths.ancestor(samples.paths[index], up)];
  const moment = `found by a sample at ${momentOf(samples.times[index])}; its duration is unknown`;
  return { lines: [profile.functionOf(id).name, moment, stack.join(" < ")], id };
}

/**
 * @param {Profile} profile
 * @param {Track} track
 * @param {number} time
 * @param {number} slack
 * @returns {Thing | undefined}
 */
function describeState(profile, track, time, slack) {
  const { pauses, waitSpans } = track;
  const pause = firstFrom(pauses.ends, time - slack);
  if (pauses.begins[pause] <= time + slack) {
    const duration = formatDuration(pauses.ends[pause] - pauses.begins[pause]);
    return { lines: [`recorder paused for ${duration}`, `at ${momentOf(pauses.begins[pause])}`] };
  }
  const waiting = waitSpans.items[firstFrom(waitSpans.ends, time)];
  if (track.begins[waiting] <= time) return describeItem(profile, track, waiting);
  const holding = track.timeline.waits.find(
    ({ holder, data }) =>
      holder === track && data.released - data.held <= time && time <= data.released,
  );
  if (holding) {
    const waiter = `thread ${holding.waiter.label} waits ${formatDuration(holding.data.total)}`;
    return { lines: [`holds ${holding.lock}`, waiter, holding.data.explanation] };
  }
  const { begins, ends, spent } = track.states;
  const at = firstFrom(ends, time);
  const { knowsStates } = profile;
  if (!(begins[at] <= time)) {
    const isAlive = time >= track.data.begin && time <= track.data.end;
    const advice = "“ctrace record --cpu” tells running from all waiting.";
    return isAlive && !knowsStates ? { lines: ["not in a call that sleeps", advice] } : undefined;
  }
  const names = knowsStates ? STATE_NAMES : ["", "sleeping", ""];
  const parts = names.flatMap((name, i) =>
    spent[i][at] ? [`${name} ${formatDuration(spent[i][at])}`] : [],
  );
  const place = `in the ${formatDuration(ends[at] - begins[at])} from ${momentOf(begins[at])}`;
  return { lines: [parts.join(", "), place], range: [begins[at], ends[at]] };
}

/**
 * @param {Events} events
 * @param {number} index
 * @param {string} prefix
 * @returns {Thing}
 */
function describeEvent({ times, texts }, index, prefix) {
  return { lines: [prefix + texts[index], `at ${momentOf(times[index])}`] };
}

/**
 * @param {Counter} counter
 * @param {number} time
 * @param {number} slack
 * @returns {Thing | undefined}
 */
function describeCounter(counter, time, slack) {
  const { name, times, values } = counter;
  const at = firstFrom(times, time + slack) - 1;
  if (at < 0) return undefined;
  return {
    lines: [`${name} = ${formatCounter(counter, values[at])}`, `since ${momentOf(times[at])}`],
  };
}
