// A job at work. It runs on the server, so closing the page does not stop it.

const POLL_MS = 400;

function showProgress(job) {
  const failure = failureLine();
  const isTerms = job.activity.name === "terms";
  const [bar, count, said] = [h("progress", { "aria-label": "Progress" }), h("b.count"), h("p.aside")];
  const delayLine = h("p.notice", { role: "status" });
  // Stopping is shown from the click on, without waiting for the server's answer.
  let [activity, hasAskedToStop] = [job.activity, false];
  const stop = async () => {
    hasAskedToStop = true;
    draw();
    await api("POST", `jobs/${job.id}/stop`).catch((error) => {
      hasAskedToStop = false;
      fill(failure, sentence(error.message));
      draw();
    });
  };
  const stopButton = button("", "Stop", stop);
  const draw = () => {
    const { done, total } = activity;
    const isStopping = hasAskedToStop || activity.is_stopping;
    const delay = isStopping ? "" : activity.delay;
    const opening = isTerms ? "Translating the terms…" : "Preparing…";
    if (total) Object.assign(bar, { max: total, value: done });
    fill(count, isStopping ? "Stopping…" : total ? `${figure(done)} of ${figure(total)} translated` : opening);
    // A screen reader would announce the same words at every poll.
    if (delayLine.textContent !== delay) delayLine.textContent = delay;
    fill(said, activity.said);
    stopButton.disabled = isStopping;
  };
  const poll = async () => {
    const latest = await api("GET", `jobs/${job.id}/progress`).catch((error) => ({ error }));
    if (!bar.isConnected) return;
    if (!latest.error && !latest.activity) return route();
    fill(failure, latest.error && sentence(latest.error.message));
    activity = latest.activity ?? activity;
    draw();
    setTimeout(poll, POLL_MS);
  };
  showScreen(
    isTerms ? "Terms" : "Translate",
    jobHeading(job),
    h(
      ".card",
      h(".working", count, bar, delayLine, said),
      destinationLine(job),
      failure,
      h("footer", h("span.aside", "You can stop and resume later. Nothing is paid for twice."), stopButton),
    ),
  );
  draw();
  setTimeout(poll, POLL_MS / 2);
}
