// Shows the screen that the address and the job's stage call for.

let latestRoute = 0;

async function screenFor(id) {
  if (!id) {
    const [offer, jobs] = await Promise.all([api("GET", "offer"), api("GET", "jobs")]);
    return () => showStart(offer, jobs);
  }
  const path = `jobs/${encodeURIComponent(id)}`;
  const job = await api("GET", path);
  if (job.activity) return () => showProgress(job);
  if (job.stage !== "review") return () => (job.stage === "terms" ? showTerms : showEstimate)(job);
  const data = await api("GET", `${path}/review`);
  return () => showResult(job, data);
}

function showFailure(error) {
  const ways = h("footer", h("a", { href: "#" }, "All jobs"), button("", "Try again", route));
  showScreen(null, h(".card", failureLine(error.message), ways));
}

async function route() {
  takeToken();
  if (currentEditor?.isOpen && !(await currentEditor.save())) {
    return history.replaceState(null, "", `#job=${currentEditor.job.id}`);
  }
  const turn = ++latestRoute;
  const id = new URLSearchParams(location.hash.slice(1)).get("job");
  const show = await screenFor(id).catch((error) => () => showFailure(error));
  if (turn === latestRoute) show();
}

addEventListener("hashchange", route);
route();
