// What a job will take and where its text will go, before anything is sent.

function showEstimate(job) {
  const failure = failureLine(job.failure);
  const bands = bandsOf(job.estimate);
  const isBegun = job.stage === "begun";
  const start = (classes, label, step) =>
    button(
      classes,
      label,
      attempt(failure, () => startStep(job, step)),
    );
  const change = attempt(failure, async () => {
    await removeJob(job);
    location.hash = "";
  });
  showScreen(
    isBegun ? "Translate" : "Estimate",
    jobHeading(job),
    h(
      ".card",
      isBegun &&
        h(
          "p.notice",
          "This job was interrupted. What was translated is kept, and only the rest will be sent.",
        ),
      h(".estimate", leverageBar(bands), leverageTable(bands)),
      h(
        "section.expected",
        h("h2", isBegun ? "Expected for the whole job" : "Expected"),
        spending(job.estimate),
      ),
      destinationLine(job),
      job.notices.map((notice) => h("p.notice", sentence(notice))),
      keyField(job),
      failure,
      h(
        "footer",
        isBegun ? h("span") : button("quiet", "Change files or model", change),
        !isBegun && job.has_terms && start("", "Check terms first", "terms"),
        start("primary", isBegun ? "Resume" : "Translate", "translate"),
      ),
    ),
  );
}
