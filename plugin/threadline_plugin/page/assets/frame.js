// What the page's screens share: the bar, the steps, failures, and starting work.

const STEPS = ["Files", "Estimate", "Terms", "Translate", "Review"];

const homeLink = (...label) =>
  h("a.home", { href: "#", "aria-label": "Threadline: all jobs" }, logo(), label);
const failureLine = (text) => h("p.failure", { role: "alert" }, text && sentence(text));

function showScreen(step, ...content) {
  const steps = STEPS.map((name) => h("li", { "aria-current": name === step && "step" }, name));
  const main = h("main.screen", { tabindex: -1 }, content);
  fill(document.body, h("header.bar", homeLink("Threadline"), step && h("ol.steps", steps)), main);
  main.focus({ preventScroll: true });
}

function jobHeading(job) {
  const about = [languagePair(job), ...job.references].join(" · ");
  return h("header", h("h1", { dir: "auto" }, job.name), h("p.lead", about));
}

/** A click handler that disables its button meanwhile, and shows a failure in `line`. */
function attempt(line, action) {
  return async (event) => {
    event.preventDefault();
    const pressed = event.submitter ?? event.currentTarget;
    pressed.disabled = true;
    fill(line);
    try {
      await action();
    } catch (error) {
      fill(line, sentence(error.message));
    } finally {
      pressed.disabled = false;
    }
  };
}

function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("span.aside", hint));
}

// A pasted key lives in this variable only, so a reload forgets it.
const pastedKeys = new Map();

function keyField(job) {
  const variable = job.missing_key;
  if (!variable) return null;
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    oninput: () => pastedKeys.set(variable, input.value),
  });
  input.value = pastedKeys.get(variable) ?? "";
  return field(
    "API key",
    input,
    `Used for this run and never stored. To skip this, set ${variable} before you start Threadline.`,
  );
}

async function startStep(job, step) {
  await api("POST", `jobs/${job.id}/start`, { step, key: pastedKeys.get(job.missing_key) ?? "" });
  await route();
}

/** The stage is asked afresh, since another tab may have taken the job further. */
async function removeJob(job) {
  const { stage } = job.refusal ? {} : await api("GET", `jobs/${job.id}/progress`);
  const isMeant = stage === "estimate" || confirm(`Remove ${job.name}, with its corrections?`);
  if (isMeant) await api("DELETE", `jobs/${job.id}`);
}

const destinationLine = (job) => h(`p.destination.${job.is_local ? "local" : "remote"}`, job.destination);
