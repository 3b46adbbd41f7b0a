// The timeline's colours, and the marking of the chosen function and of what a search has found.
/* exported readColours, makeHatching, markingsOf */

const TIMELINE_COLOURS = [
  "card",
  "ink",
  "faint",
  "link",
  "line",
  "chosen",
  "veil",
  "label",
  "marked",
  "matched",
  "wait",
  "holding",
  "counter",
  "running",
  "blocked",
  "preempted",
];

/** @param {string} colour */
function makeHatching(colour) {
  const tile = html("canvas", { width: 6, height: 6 });
  const context = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  context.fillStyle = colour;
  for (let x = 0; x < 6; x++) context.fillRect(x, 5 - x, 1, 1);
  context.globalAlpha = 0.2;
  context.fillRect(0, 0, 6, 6);
  return /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
}

/**
 * @param {string} colour
 * @param {(id: number) => boolean} hasFunction
 * @param {(caption: string) => boolean} hasCaption
 * @returns {Marking}
 */
function makeMarking(colour, hasFunction, hasCaption) {
  /** @type {Map<Track, Row[]>} */
  const known = new Map();
  const rowsOf = (/** @type {Track} */ track) => {
    const isMarked = (/** @type {number} */ item) => {
      const caption = track.captions.get(item);
      return (
        !track.isGap(item) &&
        (hasFunction(track.siteOf(item).id) || Boolean(caption && hasCaption(caption)))
      );
    };
    const rows = known.get(track) ?? track.rowsOf(isMarked);
    known.set(track, rows);
    return rows;
  };
  return { colour, hasFunction, rowsOf };
}

/** @param {HTMLElement} probe an element of the page, whose own colour does not matter */
function readColours(probe) {
  // Only a property that is in use has its light-dark() resolved.
  const entries = TIMELINE_COLOURS.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  return /** @type {Record<string, string>} */ (Object.fromEntries(entries));
}

/**
 * @param {Page} page
 * @param {Record<string, string>} colours
 */
function markingsOf({ profile, search, chosenFunction }, colours) {
  const found = new Set(
    profile.data.functions.filter((each) => search.finds(each)).map(({ id }) => id),
  );
  const isChosen = (/** @type {number} */ id) => id === chosenFunction?.id;
  return [
    ...(chosenFunction ? [makeMarking(colours.marked, isChosen, () => false)] : []),
    ...(search.isEmpty ? [] : [makeMarking(colours.matched, (id) => found.has(id), search.test)]),
  ];
}
