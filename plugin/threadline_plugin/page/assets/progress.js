// A job at work. It runs on the server, so closing the page does not stop it.

const POLL_MS = 400;

function showProgress(job) {
  const failure = failureLine();
  const isTerms = job.activity.name === "terms";
  const [bar, count, said] = [h("progress", { "aria-label": "Progress" }), h("b.count"), h("p.aside")];
  const stopButton = button(
    "",
    "Stop",
    attempt(failure, async () => {
      await api("POST", `jobs/${job.id}/stop`);
      stopButton.replaceWith(h("span.aside", { role: "status" }, "Stopping after the requests under way…"));
    }),
  );
  const draw = ({ done, total, said: latest }) => {
    if (total) Object.assign(bar, { max: total, value: done });
    fill(
      count,
      total
        ? `${figure(done)} of ${figure(total)} translated`
        : isTerms
          ? "Translating the terms…"
          : "Preparing…",
    );
    fill(said, latest !== job.destination && latest);
  };
  const poll = async () => {
    const latest = await api("GET", `jobs/${job.id}/progress`).catch((error) => ({ error }));
    if (!bar.isConnected) return;
    if (!latest.error && !latest.activity) return route();
    fill(failure, latest.error && sentence(latest.error.message));
    if (latest.activity) draw(latest.activity);
    setTimeout(poll, POLL_MS);
  };
  showScreen(
    isTerms ? "Terms" : "Translate",
    jobHeading(job),
    h(
      ".card",
      h(".working", count, bar, said),
      destinationLine(job),
      failure,
      h("footer", h("span.aside", "You can stop and resume later. Nothing is paid for twice."), stopButton),
    ),
  );
  draw(job.activity);
  setTimeout(poll, POLL_MS / 2);
}
