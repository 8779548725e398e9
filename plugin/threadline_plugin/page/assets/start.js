// The first screen: a new job, and the jobs that are kept.

const STAGES = {
  estimate: "Not started",
  terms: "Terms to approve",
  begun: "Interrupted",
  review: "In review",
};

// Kept between screens, so that going back to change something finds the files still there.
let newJob = null;

function modelFields(offer) {
  const option = (provider) => h("option", { value: provider.id }, provider.title);
  const group = (label, isLocal) => {
    const members = offer.providers.filter((provider) => provider.is_local === isLocal);
    return (
      members.length > 0 && (label ? h("optgroup", { label }, members.map(option)) : members.map(option))
    );
  };
  const select = h(
    "select",
    { name: "provider" },
    group("", undefined),
    group("On this machine", true),
    group("Hosted services", false),
  );
  const name = field(
    "Model name",
    h("input", { name: "model", spellcheck: "false", placeholder: "As the service spells it" }),
  );
  const update = () => {
    name.hidden = !offer.providers.find((provider) => provider.id === select.value).is_named;
    name.control.required = !name.hidden;
  };
  select.addEventListener("change", update);
  update();
  return [field("Model", select, offer.local_only && "Local-only is set, so hosted services are off."), name];
}

function jobForm(offer) {
  const picker = new Picker(offer.accepted);
  const failure = failureLine();
  const language = (name, placeholder) =>
    h("input", { name, placeholder, value: offer[name], list: "languages", autocomplete: "off" });
  const formalities = [
    ["", "As the text suggests"],
    ["formal", "Formal"],
    ["informal", "Informal"],
  ];
  const onsubmit = attempt(failure, async () => {
    if (!picker.files.document.length) throw new Error("Add the document to translate");
    const choices = Object.fromEntries([...new FormData(form)].filter(([, value]) => isText(value)));
    for (const side of ["source", "target"]) choices[side] = offer.languages[choices[side]] ?? choices[side];
    const body = new FormData();
    body.append("choices", JSON.stringify(choices));
    for (const [role, files] of Object.entries(picker.files))
      for (const file of files) body.append(role, file);
    location.hash = `job=${(await api("POST", "jobs", body)).id}`;
  });
  const form = h(
    "form.card",
    { onsubmit },
    picker.element,
    h(
      "datalist",
      { id: "languages" },
      Object.keys(offer.languages)
        .sort()
        .map((name) => h("option", name)),
    ),
    h(
      ".fields",
      field("Source language", language("source", "As the file says")),
      field("Target language", language("target", "Choose, unless the file says")),
      modelFields(offer),
    ),
    h(
      "details",
      h("summary", "Tone and instructions"),
      field(
        "Form of address",
        h(
          "select",
          { name: "formality" },
          formalities.map(([value, text]) => h("option", { value }, text)),
        ),
      ),
      field(
        "Instructions",
        h("textarea", {
          name: "instructions",
          rows: 3,
          placeholder: "Audience, tone, what to leave untranslated",
        }),
      ),
    ),
    failure,
    h(
      "footer",
      h("span.aside", "Nothing is sent to a model until you have seen the estimate."),
      h("button.primary", "Estimate"),
    ),
  );
  return form;
}

function jobList(jobs, keepDays) {
  const failure = failureLine();
  const row = (job) => {
    const remove = attempt(failure, async () => {
      await removeJob(job);
      await route();
    });
    const when = new Date(job.changed * 1000).toLocaleDateString(undefined, {
      day: "numeric",
      month: "short",
    });
    return h(
      "li",
      h(
        "a",
        { href: `#job=${job.id}` },
        h("b", h("bdi", job.name)),
        h("span.aside", `${job.refusal ?? languagePair(job)} · ${when}`),
      ),
      h("span.badge.machine", job.refusal ? "Cannot be opened" : job.activity ? "At work" : STAGES[job.stage]),
      button("quiet", "Remove", remove, { "aria-label": `Remove ${job.name}` }),
    );
  };
  const kept = keepDays ? `for ${counted(keepDays, "day")} after their last use` : "until Threadline stops";
  return (
    jobs.length > 0 &&
    h(
      "section.jobs",
      h("h2", "Your jobs"),
      h("p.aside", `Kept on this machine ${kept}.`),
      failure,
      h("ul.card", jobs.map(row)),
    )
  );
}

function showStart(offer, jobs) {
  newJob ??= jobForm(offer);
  const lead = "It comes back in the file it came in, with the context behind each segment.";
  showScreen(
    "Files",
    h("header", h("h1", "Translate a document"), h("p.lead", lead)),
    newJob,
    jobList(jobs, offer.keep_days),
  );
}
