// What the page says about the run as a whole, and about what it lacks.
/* exported showHeader, describeTimeline, element */

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {PageData} data */
function describeCover({ sampled, keptBy, range }) {
  return [
    sampled &&
      "This is a summary: it has sums by call path, and its times come from samples. " +
        (keptBy
          ? `Of single calls it has only those that ${keptBy} kept, so a range or a thread cannot be selected.`
          : "It has no single calls, so the page has no timeline, durations, captions or locks. A recording without --summary has them."),
    range &&
      `The page covers only the time from ${momentOf(range[0])} to ${momentOf(range[1])}, but the figures at the top are the whole run's. ` +
        "A call that crosses an end is cut there, and is marked as resumed or suspended.",
  ];
}

/** @param {PageData} data */
function showHeader(data) {
  const alarms = [
    !data.complete && "This trace is incomplete: calls are missing.",
    data.filterNote,
    ...(data.warnings ?? []),
  ];
  /** @type {(lines: (string | false | undefined)[], kind: string) => HTMLElement[]} */
  const list = (lines, kind) =>
    lines.flatMap((line) => (line ? [html("li", { class: kind }, line)] : []));
  element("title").textContent = document.title;
  element("facts").append(drawFacts(data.facts));
  element("notes").append(
    ...list(alarms, "alarm"),
    ...list([...describeCover(data), ...data.notes], "note"),
  );
}

/**
 * The key to the timeline's colours, and what it leaves out.
 * @param {Profile} profile
 * @param {Timeline} timeline
 */
function describeTimeline(profile, { data, tracks, waits, counters }) {
  const states = profile.knowsStates
    ? STATE_NAMES.map((name) => [name, name])
    : [
        ["running", "not sleeping"],
        ["blocked", "sleeping"],
      ];
  const keys = [
    ...(profile.data.sampled && !profile.knowsStates ? [] : states),
    ...(tracks.some((track) => track.waits.size) ? [["wait", "waits for a lock"]] : []),
    ...(waits.some((wait) => wait.data.held) ? [["holding", "holds it"]] : []),
    ...(tracks.some((track) => track.pauses.ends.length) ? [["ink", "recorder paused"]] : []),
  ];
  const lacks = [
    data.least && `most calls of under ${formatDuration(data.least)}`,
    data.deepest && `calls more than ${data.deepest} deep`,
    data.stretches.length && "the time when the recording was off",
  ].filter(Boolean);
  const sentences = [
    `Thin bars are merged calls${profile.data.countedCalls && !profile.data.sampled ? " or samples; a sample seen close up is round" : ""}.`,
    data.sampleStride > 1 && `One sample in ${data.sampleStride} is shown.`,
    profile.data.sampled && counters.length && "Counters change here only in the kept calls.",
    data.lacksEvents && "Frequent marks, counter values and flows are thinned out.",
  ];
  return [
    ...keys.map(([colour, name]) => drawKey({ colour: `var(--${colour})`, name })),
    ...(lacks.length
      ? [drawKey({ colour: "var(--hatching)", name: `left out: ${lacks.join(", ")}` })]
      : []),
    ...sentences.flatMap((sentence) =>
      sentence ? [html("span", { class: "key" }, sentence)] : [],
    ),
  ];
}
