// The review view on the page, with corrections, resuming and downloads.

const DOWNLOADS = [
  ["file?notes=none", "Without notes", "Clean, for the client"],
  ["file?notes=flags", "With flags", "Only the doubts, as comments"],
  ["file?notes=all", "With all notes", "Flags and context paths, for your CAT tool"],
  ["report", "Review report", "This view as one file, to send on"],
];

// The editor on screen, which must be saved before the page goes anywhere else.
let currentEditor = null;

function resumeNotice(job, data, failure) {
  if (!data.files[0].segments.some(FILTERS.Open)) return null;
  const resume = attempt(failure, async () => {
    if (!currentEditor.isOpen || (await currentEditor.save())) await startStep(job, "translate");
  });
  const why = data.stopped ? `${sentence(data.stopped)} ` : "";
  return h(
    ".notice.resume",
    h("span", `${why}Some segments are not translated. Resuming sends only those.`),
    keyField(job),
    button("", "Resume", resume),
  );
}

function showResult(job, data) {
  const [failure, warnings] = [failureLine(job.failure), h("")];
  const choice = ([path, title, hint]) => {
    const save = attempt(failure, async () => {
      document.getElementById("downloads").hidePopover();
      if (!(await view.mayLeave())) return;
      const fresh = (await download(`jobs/${job.id}/${path}`)).filter(
        (line) => !view.file.warnings.includes(line),
      );
      fill(
        warnings,
        fresh.map((line) => h("p.notice", sentence(line))),
      );
    });
    return button("quiet.choice", [h("b", title), h("span.aside", hint)], save);
  };
  const tools = popover("downloads", "Download", h("", DOWNLOADS.map(choice)));
  tools[0].className = "primary";
  newJob = null; // the next job may be another client's, so it must not inherit this memory
  currentEditor = new Editor(job, failure);
  const notices = [resumeNotice(job, data, failure), failure, warnings];
  const view = new Review(document.body, data, { lead: homeLink(), tools, notices, editor: currentEditor });
}
