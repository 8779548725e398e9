// A job's leverage, tokens and time, as spent or as estimated.

const BANDS = {
  kept: ["Kept", "kept"],
  previous: ["Previous version", "exact"],
  exact: ["Exact matches", "exact"],
  repeats: ["Repeats", "repeat"],
  "95-99%": ["Fuzzy 95–99%", "fuzzy.high"],
  "85-94%": ["Fuzzy 85–94%", "fuzzy"],
  "75-84%": ["Fuzzy 75–84%", "fuzzy.low"],
  new: ["New", "machine"],
};

function bandsOf(figures) {
  return Object.entries(figures.bands)
    .filter(([, band]) => band.segments || band.words)
    .map(([key, band]) => {
      const [name, tone] = BANDS[key];
      return { ...band, name, tone };
    });
}

const sumOf = (bands, unit) => bands.reduce((sum, band) => sum + band[unit], 0);

function leverageBar(bands) {
  const pieces = bands.map((band) => {
    const piece = h(`span.${band.tone}`, { title: `${band.name}: ${counted(band.words, "word")}` });
    piece.style.flexGrow = band.words;
    return piece;
  });
  return h("span.leverage", { "aria-hidden": "true" }, pieces);
}

function leverageTable(bands) {
  const row = (name, segments, words) =>
    h("tr", h("th", { scope: "row" }, name), h("td", figure(segments)), h("td", figure(words)));
  return h(
    "table.bands",
    h(
      "thead",
      h(
        "tr",
        ["Leverage", "Segments", "Words"].map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      bands.map((band) => row([h(`span.swatch.${band.tone}`), band.name], band.segments, band.words)),
    ),
    h("tfoot", row("Total", sumOf(bands, "segments"), sumOf(bands, "words"))),
  );
}

function spending({ usage, seconds, cost }) {
  const facts = {
    Time: duration(seconds),
    Requests: figure(usage.requests),
    "Tokens in": figure(usage.prompt_tokens),
    "Tokens out": figure(usage.output_tokens),
    Cost: cost?.toFixed(cost < 1 ? 4 : 2),
  };
  return h(
    "dl.facts",
    Object.entries(facts).map(([name, value]) => value && h("", h("dt", name), h("dd", value))),
  );
}

/** A button and the panel that it opens. */
function popover(id, label, ...content) {
  return [
    h("button.quiet", { type: "button", popovertarget: id, id: `${id}-button` }, label),
    h(".popover", { id, popover: true }, content),
  ];
}

function totals({ figures, destination }) {
  const bands = bandsOf(figures);
  const words = sumOf(bands, "words");
  const reused = sumOf(
    bands.filter((band) => band.tone !== "machine"),
    "words",
  );
  const tokens = figures.usage.prompt_tokens + figures.usage.output_tokens;
  const fact = (value, name) => h("span.fact", h("b", value), ` ${name}`);
  const summary = [
    fact(figure(words), "words"),
    leverageBar(bands),
    fact(`${Math.round((100 * reused) / (words || 1))}%`, "leverage"),
    tokens > 0 && [fact(figure(tokens), "tokens"), fact(duration(figures.seconds), "")],
  ];
  return popover("totals", summary, leverageTable(bands), spending(figures), h("p.aside", destination));
}
