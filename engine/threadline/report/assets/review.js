// The review view, shared by the report and the page.

class Review {
  filter = "All";
  selected = -1;
  order = [];
  trail = [];

  /** The page gives `lead` and `tools` for the top bar, `notices`, and an `editor`. */
  constructor(root, data, { lead = logo(), tools, notices, editor } = {}) {
    Object.assign(this, { data, editor });
    this.search = h("input.search", {
      type: "search",
      dir: "auto",
      placeholder: "Search source and target",
      "aria-label": "Search",
      oninput: () => this.list(),
      onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && this.grid.focus(),
    });
    this.flagsFirst = h("input", { type: "checkbox", checked: true, onchange: () => this.list() });
    this.filters = h(".filters", { role: "group", "aria-label": "Show" });
    this.thread = h(".thread");
    this.detail = h("aside.detail", { "aria-label": "Selected segment", tabindex: 0 });
    this.grid = h(".grid", { role: "grid", tabindex: 0, "aria-label": "Segments" });
    this.rows = new Rows(this.grid, (position, place) => this.makeRow(position, place));
    this.heading = h(".title");
    this.warnings = h("");
    this.found = h("span.aside", { role: "status" });
    const keys = [...KEY_HELP, ...(editor?.keyHelp ?? [])].map(([key, use]) => [
      h("dt", h("kbd", key)),
      h("dd", use),
    ]);
    this.element = h(
      "main.review",
      h("header.bar", lead, this.heading, totals(data), tools),
      h(
        ".notices",
        notices ?? (data.stopped && h("p.notice", `Stopped early: ${sentence(data.stopped)}`)),
        this.warnings,
      ),
      this.thread,
      h(
        ".controls",
        this.filters,
        this.search,
        this.found,
        h("label.check", this.flagsFirst, "Flagged first"),
        popover("keys", "Keys", h("dl.keys", keys)),
      ),
      this.grid,
      this.detail,
    );
    fill(root, this.element);
    document.onkeydown = (event) => this.element.isConnected && onReviewKey(this, event);
    this.open(0);
    new ResizeObserver(() => this.drawThread()).observe(this.thread);
    this.grid.focus();
  }

  open(number) {
    const { files } = this.data;
    this.file = files[number];
    [this.selected, this.trail, this.haystacks] = [-1, [], []];
    this.followers = followerCounts(this.file.segments);
    const options = files.map((file, at) =>
      h("option", { selected: at === number }, `${file.name} · ${file.languages[1].name}`),
    );
    const choose = async ({ target }) => (await this.mayLeave()) && this.open(target.selectedIndex);
    const name =
      files.length > 1
        ? h("select", { "aria-label": "File", onchange: choose }, options)
        : h("h1", { dir: "auto" }, this.file.name);
    fill(this.heading, name, h("span.aside", languagePair(this.file)));
    fill(
      this.warnings,
      this.file.warnings.map((warning) => h("p.notice", sentence(warning))),
    );
    const columns = [{ name: "#" }, ...this.file.languages, { name: "Origin" }];
    this.empty = h("p.empty");
    fill(
      this.grid,
      h(
        ".row.columns",
        { role: "row" },
        columns.map(({ name, dir = "" }) => h(`.${dir}`, { role: "columnheader" }, name)),
      ),
      this.rows.element,
      this.empty,
    );
    this.list();
  }

  /** A correction under way is saved first; one that cannot be saved keeps the view where it is. */
  async mayLeave() {
    return !this.editor?.isOpen || this.editor.save();
  }

  drawFilters() {
    const hadFocus = this.filters.contains(document.activeElement);
    const buttons = Object.entries(FILTERS).map(([name, keeps]) => {
      const count = this.file.segments.filter(keeps).length;
      const choose = () => {
        this.filter = name;
        this.list();
      };
      const pressed = { "aria-pressed": String(name === this.filter) };
      return (
        (count > 0 || name === this.filter) &&
        button(`filter.${name.toLowerCase()}`, [name, h("span", figure(count))], choose, pressed)
      );
    });
    fill(this.filters, buttons);
    if (hadFocus) this.filters.querySelector("[aria-pressed=true]").focus();
  }

  haystack(position) {
    const { label, source, target, flags = [] } = this.file.segments[position];
    return (this.haystacks[position] ??= [label, plain(source), plain(target), ...flags].join("\n"));
  }

  list() {
    if (this.editor?.isOpen) return this.editor.save().then((isSaved) => isSaved && this.list());
    const { segments } = this.file;
    const query = this.search.value.trim();
    // A typed space or apostrophe also finds the typographic ones.
    this.sought =
      query &&
      new RegExp(`(${escapedPattern(query).replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]")})`, "iu");
    const kept = [...segments.keys()].filter(
      (at) => FILTERS[this.filter](segments[at]) && (!query || this.sought.test(this.haystack(at))),
    );
    const first = this.flagsFirst.checked ? kept.filter((at) => needsAttention(segments[at])) : [];
    this.order = first.length ? first.concat(kept.filter((at) => !needsAttention(segments[at]))) : kept;
    const heading = (text) => h(".group", { role: "row" }, h("", { role: "gridcell" }, text));
    const isSplit = first.length && first.length < kept.length;
    this.rows.show(
      this.order,
      new Map(
        isSplit
          ? [
              [0, heading("To check first")],
              [first.length, heading("The rest, in order")],
            ]
          : [],
      ),
    );
    this.grid.setAttribute("aria-rowcount", this.order.length + 1);
    this.grid.scrollTop = 0;
    fill(this.found, query && `${figure(kept.length)} found`);
    fill(
      this.empty,
      !kept.length && (segments.length ? "No segment matches." : "This file has no segments."),
    );
    this.drawFilters();
    this.show(this.order.includes(this.selected) ? this.selected : (this.order[0] ?? -1), "center");
  }

  makeRow(position, place) {
    const segment = this.file.segments[position];
    const [source, target] = languagesOf(this.file, segment);
    const [isSelected, isLinked] = [position === this.selected, this.linked?.has(position)];
    const followers = this.followers.get(position);
    const cell = (kind, ...children) => h(`.${kind}`, { role: "gridcell" }, children);
    const classes = [segment.heading && "heading", needsAttention(segment) && "doubt", isLinked && "linked"];
    return h(
      `.row.${classes.filter(Boolean).join(".")}`,
      {
        role: "row",
        id: `segment-${position}`,
        "aria-rowindex": place + 2,
        "aria-selected": String(isSelected),
        // Selecting redraws the row, which would drop text that was dragged over to be copied.
        onclick: () => position !== this.selected && getSelection().type !== "Range" && this.select(position),
        ondblclick: () => this.editor?.open(this),
      },
      cell("number", h("span", { title: segment.label }, segment.label)),
      cell(
        "source",
        segmentText(segment.source, source, this.sought || ((isSelected || isLinked) && this.linking)),
      ),
      cell(
        "target",
        segmentText(segment.target, target, this.sought),
        followers && h("p.aside", `Also applied to ${counted(followers, "repeat")}.`),
        segment.flags?.map((flag) => h("p.flag", sentence(flag))),
      ),
      cell("origin", badge(segment)),
    );
  }

  async select(position, block = "nearest") {
    if (position != null && (await this.mayLeave())) this.show(position, block);
  }

  show(position, block) {
    const segment = this.file.segments[position];
    const stale = [this.selected, ...(this.linked ?? [])];
    this.selected = position;
    this.linked = new Set(segment ? linksOf(segment).map((link) => link.position) : []);
    this.linking = segment && linkingPattern(segment);
    for (const each of new Set([...stale, position, ...this.linked])) this.rows.redraw(each);
    this.grid.setAttribute("aria-activedescendant", segment ? `segment-${position}` : "");
    fill(
      this.detail,
      segment && segmentDetail(this.file, position, (to) => this.follow(to), this.editor?.actions(this)),
    );
    this.detail.scrollTop = 0;
    this.drawThread();
    this.rows.reveal(position, block);
  }

  drawThread() {
    const { selected, thread } = this;
    fill(
      thread,
      selected >= 0 &&
        threadDrawing(this.file.segments, selected, thread.clientWidth, (to) => this.follow(to)),
    );
  }

  /** Goes to a segment even if the filter or the search hides it. */
  async follow(position, trail = [...this.trail, this.selected]) {
    if (!(position >= 0) || !(await this.mayLeave())) return;
    this.trail = trail;
    if (!this.order.includes(position)) {
      [this.filter, this.search.value] = ["All", ""];
      this.list();
    }
    this.show(position, "center");
    this.grid.focus();
  }

  /** The rows stay where they are, so that the list does not move under the translator. */
  replace(position, { others, ...segment }) {
    const changed = { ...others, [position]: segment };
    Object.assign(this.file.segments, changed);
    this.followers = followerCounts(this.file.segments);
    for (const at of Object.keys(changed).map(Number)) {
      delete this.haystacks[at];
      this.rows.redraw(at);
    }
    this.drawFilters();
    this.show(this.selected, "nearest");
  }
}
