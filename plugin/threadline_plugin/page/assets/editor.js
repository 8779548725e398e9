// Correcting a segment in its row. Codes are chips that can be moved, and the server checks that all are there.

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** As the server reads it: text escaped, and codes as their tags. */
function lineOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/[&<>]/g, (sign) => ENTITIES[sign]);
  return node.dataset.tag ?? [...node.childNodes].map(lineOf).join("");
}

class Editor {
  keyHelp = [
    ["Enter", "Correct the segment, and save the correction"],
    ["Ctrl ,", "Put the next missing code at the cursor"],
    ["Esc", "Drop the changes"],
  ];
  isOpen = false;

  /** `failure` is where anything but a correction's own faults is shown. */
  constructor(job, failure) {
    Object.assign(this, { job, failure });
    onbeforeunload = (event) => {
      if (this.isOpen && this.box.isConnected && lineOf(this.box) !== this.original) event.preventDefault();
    };
  }

  path(position) {
    return `jobs/${this.job.id}/segments/${position}`;
  }

  actions(view) {
    const position = view.selected;
    const segment = view.file.segments[position];
    const restore = attempt(this.failure, async () => {
      const restored = await api("DELETE", this.path(position));
      this.isOpen = false;
      view.replace(position, restored);
      view.grid.focus();
    });
    return [
      segment.corrected && !follows(segment) && button("quiet", "Restore draft", restore),
      !segment.locked && button("", "Correct", () => this.open(view)),
    ];
  }

  open(view) {
    const segment = view.file.segments[view.selected];
    if (this.isOpen || this.saving || !segment || segment.locked) return;
    view.rows.reveal(view.selected, "nearest");
    Object.assign(this, { view, position: view.selected, isOpen: true });
    this.codes = segment.source.filter((part) => !isText(part));
    const parts = segment.target.map((part) => (isText(part) ? part : part[0] ? codeChip(part) : part[2]));
    const language = languagesOf(view.file, segment)[1];
    this.box = h(
      ".text.editing",
      {
        contenteditable: "plaintext-only",
        role: "textbox",
        "aria-label": "Translation",
        lang: language.code,
        dir: language.dir,
        onkeydown: (event) => this.onKey(event),
        oninput: () => this.drawMissing(),
      },
      parts,
    );
    this.original = lineOf(this.box);
    [this.missing, this.fault] = [h(".missing"), failureLine()];
    const buttons = h(
      ".editor-buttons",
      button("primary", "Save", () => this.save(true)),
      button("quiet", "Cancel", () => this.close()),
    );
    fill(view.rows.row(this.position).querySelector(".target"), this.box, this.missing, this.fault, buttons);
    this.drawMissing();
    buttons.scrollIntoView({ block: "nearest" });
    this.box.focus();
    this.toEnd();
  }

  toEnd() {
    getSelection().collapse(this.box, this.box.childNodes.length);
  }

  missingCodes() {
    const present = new Set([...this.box.querySelectorAll(".code")].map((chip) => chip.dataset.tag));
    return this.codes.filter(([tag]) => !present.has(tag));
  }

  drawMissing() {
    const keepCursor = { onmousedown: (event) => event.preventDefault() };
    const offers = this.missingCodes().map((code) =>
      button("", codeChip(code), () => this.insert(code), { dir: this.box.dir, ...keepCursor }),
    );
    fill(this.missing, offers.length > 0 && [h("span.aside", "Codes to place:"), offers]);
  }

  insert(code) {
    if (!this.box.contains(getSelection().focusNode)) this.toEnd();
    const [range, chip] = [getSelection().getRangeAt(0).cloneRange(), codeChip(code)];
    range.collapse(false);
    range.insertNode(chip);
    this.box.focus();
    getSelection().collapse(chip.parentNode, [...chip.parentNode.childNodes].indexOf(chip) + 1);
    this.drawMissing();
  }

  onKey(event) {
    if (event.isComposing) return;
    if (event.key === "Enter") this.save(true);
    else if (event.key === "Escape") this.close();
    else if (event.key === "," && event.ctrlKey)
      this.missingCodes()
        .slice(0, 1)
        .forEach((code) => this.insert(code));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  close(segment = this.view.file.segments[this.position]) {
    const hadFocus = this.view.grid.contains(document.activeElement);
    this.isOpen = false;
    this.view.replace(this.position, segment);
    if (hadFocus) this.view.grid.focus();
  }

  /** Whether the editor is closed afterwards. Unchanged text counts as the translator's only if `confirms`. */
  save(confirms = false) {
    return (this.saving ??= this.send(confirms).finally(() => (this.saving = null)));
  }

  async send(confirms) {
    const line = lineOf(this.box);
    try {
      const saved =
        confirms || line !== this.original ? await api("PUT", this.path(this.position), { line }) : undefined;
      // What was typed while the request was out must not be lost.
      if (this.isOpen && lineOf(this.box) !== line) return this.send(true);
      this.close(saved);
    } catch (error) {
      fill(this.fault, sentence(error.message));
      this.fault.scrollIntoView({ block: "nearest" });
      this.box.focus();
    }
    return !this.isOpen;
  }
}
