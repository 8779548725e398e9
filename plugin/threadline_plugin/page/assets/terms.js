// The term sheet, to approve or edit before the translation begins.

function showTerms(job) {
  const failure = failureLine(job.failure);
  const [source, target] = job.languages;
  const tally = h("span.aside", { role: "status" });
  const all = h("input", { type: "checkbox", "aria-label": "Approve all" });
  const ticks = new Map();
  const count = () => {
    const approved = job.terms.filter((term) => term.is_approved && term.target.trim()).length;
    fill(tally, `${figure(approved)} of ${figure(job.terms.length)} approved`);
    all.checked = job.terms.every((term) => term.is_approved);
    for (const [term, tick] of ticks) tick.checked = term.is_approved;
  };
  // One save at a time, so that an older sheet never overtakes a newer one.
  let saving = Promise.resolve();
  const save = () =>
    (saving = saving.catch(() => {}).then(() => api("PUT", `jobs/${job.id}/terms`, job.terms)));
  const change = (terms, values) => {
    for (const term of terms) Object.assign(term, values);
    count();
    save().catch((error) => fill(failure, sentence(error.message)));
  };
  all.addEventListener("change", () => change(job.terms, { is_approved: all.checked }));

  const row = (term) => {
    const tick = h("input", {
      type: "checkbox",
      "aria-label": `Approve ${term.source}`,
      onchange: () => change([term], { is_approved: tick.checked }),
    });
    const input = h("input", {
      value: term.target,
      lang: target.code,
      dir: target.dir,
      "aria-label": `Translation of ${term.source}`,
      onchange: () => change([term], { target: input.value, is_approved: Boolean(input.value.trim()) }),
    });
    ticks.set(term, tick);
    const example = segmentText([term.sentence], source, wordPattern([term.source]));
    return h("li", tick, h("", inLanguage("b.text", source, term.source), h(".aside", example)), input);
  };
  const translate = attempt(failure, async () => {
    await save();
    await startStep(job, "translate");
  });
  showScreen(
    "Terms",
    jobHeading(job),
    h(
      ".card",
      h(
        "p",
        "These terms recur in the document. Those you approve are used and checked like a glossary's; the model is free with the rest.",
      ),
      h("ul.sheet", h("li.aside", all, h("span", source.name), h("span", target.name)), job.terms.map(row)),
      destinationLine(job),
      keyField(job),
      h(".pinned", failure, h("footer", tally, button("primary", "Translate", translate))),
    ),
  );
  count();
}
