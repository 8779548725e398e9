// What the view calls outcomes and reasons, and which segments each filter keeps.

const OUTCOMES = {
  open: { badge: "Open", tone: "open", story: "Not translated." },
  kept: { badge: "Kept", tone: "kept", story: "Left as it is in the file." },
  locked: { badge: "Locked", tone: "kept", story: "Locked or approved in the file, so left as it is." },
  copied: { badge: "Copied", tone: "kept", story: "Copied from the source, since it has no words." },
  previous: { badge: "Previous", tone: "exact", story: "Unchanged since the previous version." },
  exact: { badge: "100%", tone: "exact", story: "An exact match, not sent to the model." },
  repeat: { badge: "Repeat", tone: "repeat", story: "Shares the translation of a repeated segment." },
  repaired: { badge: "Fuzzy", tone: "fuzzy", story: "A fuzzy match, repaired by the model." },
  machine: { badge: "MT", tone: "machine", story: "Translated by the model." },
  corrected: { badge: "Corrected", tone: "corrected", story: "Corrected in review, and checked again." },
  follows: { badge: "Corrected", tone: "corrected", story: "Follows the correction of a repeated segment." },
};

const REASONS = {
  path: "context path",
  before: "just before",
  term: "shows a term",
  window: "nearby",
  similar: "similar",
  attention: "by attention",
  repeat: "same source",
};

const strandOf = (link) => (link.reason === "path" ? "path" : "other");
const needsAttention = (segment) => Boolean(segment.flags) || segment.outcome === "open";
const follows = (segment) => segment.corrected && segment.outcome === "repeat";

/** By position, how many repeats follow a segment's correction. */
function followerCounts(segments) {
  const counts = new Map();
  for (const { repeats } of segments.filter(follows))
    counts.set(repeats.position, (counts.get(repeats.position) ?? 0) + 1);
  return counts;
}

const FILTERS = {
  All: () => true,
  Flagged: (segment) => segment.flags,
  Open: (segment) => segment.outcome === "open",
  Machine: (segment) => ["machine", "repeat"].includes(segment.outcome) && !segment.corrected,
  Memory: (segment) => ["exact", "repaired", "previous"].includes(segment.outcome),
  Kept: (segment) => ["kept", "copied"].includes(segment.outcome) && !segment.corrected,
  Corrected: (segment) => segment.corrected,
};

function outcomeOf(segment) {
  if (follows(segment)) return OUTCOMES.follows;
  return OUTCOMES[segment.corrected ? "corrected" : segment.locked ? "locked" : segment.outcome];
}

function badge(segment) {
  const { badge: name, tone, story } = outcomeOf(segment);
  return h(
    `span.badge.${tone}`,
    { title: story },
    segment.outcome === "repaired" ? `${segment.percent}%` : name,
  );
}

/** In the document's order. Position -1 is in another file. */
function linksOf(segment) {
  const links = segment.repeats
    ? [{ position: segment.repeats.position, reason: "repeat", words: [], translated: true }]
    : (segment.context ?? []).map(([position, reason, words, translated]) => ({
        position,
        reason,
        words,
        translated,
      }));
  return links.sort((one, other) => one.position - other.position);
}

const linkingPattern = (segment) => wordPattern(linksOf(segment).flatMap((link) => link.words));
