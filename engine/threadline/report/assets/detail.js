// The panel that tells why the selected segment was translated as it was.

function detailSection(title, items) {
  return items?.length > 0 && h("section", h("h3", title), items);
}

function linkCard(file, link, pattern, onPick) {
  const segment = file.segments[link.position];
  const corrected = link.reason === "repeat" ? "corrected" : "corrected since";
  const remark = link.translated ? segment?.corrected && corrected : "source only";
  const why = [REASONS[link.reason], remark].filter(Boolean).join(" · ");
  const words = link.words.map((word) => h("mark", { dir: "auto" }, word));
  const kind = `link.${strandOf(link)}`;
  if (link.position < 0) return h(`.${kind}`, h(".link-head", h("b", "Another file"), why, words));
  const [source, target] = languagesOf(file, segment);
  const parts = [
    h(".link-head", h("b", segment.label), why, words),
    segmentText(segment.source, source, pattern),
    link.translated && h(".translation", segmentText(segment.target, target)),
  ];
  return button(kind, parts, () => onPick(link.position));
}

function matchCard([source, target, percent], segment, languages) {
  const isExample = percent == null;
  return h(
    ".match",
    h(
      `span.badge.${percent === 100 ? "exact" : isExample ? "kept" : "fuzzy"}`,
      isExample ? "Example" : `${percent}%`,
    ),
    h(
      "",
      isExample || percent === 100
        ? segmentText([source], languages[0])
        : differenceText(source, plain(segment.source), languages[0]),
      h(".translation", segmentText([target], languages[1])),
    ),
  );
}

function termList(pairs, languages) {
  const rows = pairs?.map(([source, target]) => [
    inLanguage("dt", languages[0], source),
    inLanguage("dd", languages[1], target),
  ]);
  return rows && [h("dl.terms", rows)];
}

function storyOf(file, segment) {
  const [first, last] = (segment.passage ?? []).map((position) => file.segments[position]?.label);
  const isDraft = ["machine", "repaired"].includes(segment.outcome);
  return [
    outcomeOf(segment).story,
    segment.problem && sentence(segment.problem),
    isDraft && first && last && first !== last && `Sent in one passage, ${first} to ${last}.`,
    isDraft && !segment.context && "It had no earlier context.",
  ]
    .filter(Boolean)
    .join(" ");
}

function segmentDetail(file, position, onPick, actions) {
  const segment = file.segments[position];
  const languages = languagesOf(file, segment);
  const pattern = linkingPattern(segment);
  const change = file.changes.find((each) => each.label === segment.label && each.old && each.new);
  const paragraph = (text) => h("p.text", { dir: "auto" }, text);
  return [
    h("header", h("h2", `Segment ${segment.label}`), badge(segment), h(".actions", actions)),
    h("p.story", storyOf(file, segment)),
    segment.flags?.map((flag) => h("p.notice", sentence(flag))),
    detailSection("Notes in the file", segment.notes?.map(paragraph)),
    detailSection(
      "Since the previous version",
      change && [differenceText(change.old, change.new, languages[0])],
    ),
    detailSection(
      "Memory matches",
      segment.examples?.map((example) => matchCard(example, segment, languages)),
    ),
    detailSection("Glossary", termList(segment.glossary, languages)),
    detailSection(
      segment.repeats ? "Repeats" : "Context the model saw",
      linksOf(segment).map((link) => linkCard(file, link, pattern, onPick)),
    ),
    detailSection("Term sheet", termList(segment.hints, languages)),
    detailSection("Summary of the context", segment.summary && [paragraph(segment.summary)]),
  ];
}
