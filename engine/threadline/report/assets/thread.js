// The document as a line, with arcs from the selected segment to those that were its context.

const THREAD = { height: 132, line: 96, margin: 28, highest: 58, letter: 6.6, closestTicks: 4, evenUpTo: 12 };

/** Gives each position its x. Long stretches shrink, so that the arcs have room in any document. */
function stretchedScale(anchors, last, width) {
  const stops = [...new Set([0, ...anchors, last])].sort((one, other) => one - other);
  const [first, final] = [Math.min(...anchors), Math.max(...anchors)];
  const offsets = [0];
  for (let n = 1; n < stops.length; n++) {
    const room = Math.log2(1 + stops[n] - stops[n - 1]);
    offsets.push(offsets[n - 1] + (stops[n] <= first || stops[n - 1] >= final ? room * 0.55 : room + 1));
  }
  const spread = anchors.length > 1 && last > THREAD.evenUpTo ? offsets : stops;
  const xs = spread.map((offset) => (offset / spread.at(-1)) * (width - 2 * THREAD.margin));
  return (position) => {
    const n = Math.max(
      1,
      stops.findIndex((stop) => stop >= position),
    );
    const share = (position - stops[n - 1]) / (stops[n] - stops[n - 1]);
    return THREAD.margin + (last ? xs[n - 1] + share * (xs[n] - xs[n - 1]) : 0);
  };
}

/** The path runs link by link from the start of the passage; any other link is a step of its own. */
function arcsOf(links, start) {
  let from = start;
  return links.toReversed().map((link) => {
    const arc = { link, from: link.reason === "path" ? from : start };
    if (link.reason === "path") from = link.position;
    return arc;
  });
}

/** Gives a label's element, or nothing if it would run into an earlier one. */
function labeller(width) {
  const taken = [];
  return (kind, text, wanted, y) => {
    const half = (text.length * THREAD.letter * (UNSPACED.test(text) ? 1.9 : 1)) / 2 + 3;
    const x = Math.max(half, Math.min(width - half, wanted));
    if (!text || taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 14))
      return null;
    taken.push({ x, y, half });
    return h(`svg:text.${kind}`, { x, y }, text);
  };
}

function ticks(segments, x) {
  const marks = { plain: "", doubt: "" };
  const latest = { plain: -Infinity, doubt: -Infinity };
  segments.forEach((segment, position) => {
    const [kind, at] = [needsAttention(segment) ? "doubt" : "plain", x(position)];
    if (at - latest[kind] < THREAD.closestTicks) return;
    latest[kind] = at;
    marks[kind] += `M${Math.round(at) + 0.5} ${THREAD.line - 4}v8`;
  });
  return Object.entries(marks).map(([kind, d]) => h(`svg:path.tick.${kind}`, { d }));
}

function threadDrawing(segments, selected, width, onPick) {
  const { line, highest, height } = THREAD;
  const segment = segments[selected];
  const links = linksOf(segment).filter((link) => link.position >= 0);
  const passage = (segment.repeats ? null : segment.passage)?.filter((position) => position >= 0) ?? [];
  const [start = selected, end = selected] = passage.length === 2 ? passage : [];
  const anchors = [...new Set([selected, start, ...links.map((link) => link.position)])];
  const x = stretchedScale(anchors, segments.length - 1, width);
  const label = labeller(width);
  const hasPath = links.some((link) => link.reason === "path");
  const name = (position) =>
    (segments[position].label.length > 14 ? "…" : "") + segments[position].label.slice(-14);

  const knot = (position, kind) =>
    h(
      `svg:g.knot.${kind}`,
      { onclick: () => onPick(position) },
      h("svg:title", plain(segments[position].source)),
      h("svg:circle", { cx: x(position), cy: line, r: kind === "current" ? 7 : 5 }),
      label("place", name(position), x(position), line + 25),
    );
  const arc = ({ link, from }) => {
    const [left, right] = [x(link.position), x(from)];
    const rise = Math.min(highest, 12 + Math.abs(right - left) * 0.17) * (link.reason === "path" ? 1 : 0.6);
    const d = `M${right} ${line}A${Math.abs(right - left) / 2} ${rise} 0 0 ${left < right ? 0 : 1} ${left} ${line}`;
    const isNext = link.reason === "path" && from - link.position === 1;
    // Beneath a path there is no room for the other links' reasons; the panel gives them.
    const reason = isNext ? "adjacent" : hasPath ? "" : REASONS[link.reason];
    const words = label(
      link.words.length ? "words" : "reason",
      link.words.join(" · ") || reason,
      (left + right) / 2,
      line - rise - 7,
    );
    return h(`svg:g.arc.${strandOf(link)}`, h("svg:path", { d }), words);
  };
  const current = knot(selected, "current");
  const arcs = arcsOf(links, start).sort((one, other) => other.link.words.length - one.link.words.length);
  return h(
    "svg:svg",
    {
      width,
      height,
      role: "img",
      "aria-label": `Segment ${segment.label} and ${counted(links.length, "link")}`,
    },
    !links.length &&
      h(
        "svg:text.hint",
        { x: width / 2, y: line - 40 },
        segment.context ? "Its context is in another file" : "No other segment was sent as context",
      ),
    start < end &&
      h("svg:rect.passage", {
        x: x(start) - 9,
        y: line - 9,
        width: x(end) - x(start) + 18,
        height: 18,
        rx: 9,
      }),
    h("svg:path.spine", { d: `M${THREAD.margin} ${line}H${width - THREAD.margin}` }),
    ticks(segments, x),
    arcs.map(arc),
    links.map((link) => knot(link.position, `${strandOf(link)}.${link.translated ? "" : "untranslated"}`)),
    current,
    start < end && label("place", `passage ${name(start)}–${name(end)}`, (x(start) + x(end)) / 2, line + 25),
  );
}
