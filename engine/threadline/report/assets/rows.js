// A long list whose rows are made only as they come near the window.

const ROWS_A_CHUNK = 40;
const LIKELY_ROW_HEIGHT = 56;

class Rows {
  #chunks = [];
  #made = new Map();
  #order = [];

  /** `makeRow` gets a position and its place in the list. */
  constructor(scroller, makeRow) {
    this.element = h("", { role: "rowgroup" });
    this.makeRow = makeRow;
    this.watcher = new IntersectionObserver(
      (entries) =>
        entries.filter((entry) => entry.isIntersecting).forEach((entry) => this.#make(entry.target)),
      { root: scroller, rootMargin: "800px 0px" },
    );
  }

  /** `headings` maps a place in the list to the element that stands before it. */
  show(order, headings) {
    this.watcher.disconnect();
    this.#made.clear();
    [this.#order, this.headings] = [order, headings];
    this.#chunks = Array.from({ length: Math.ceil(order.length / ROWS_A_CHUNK) }, (_, number) => {
      const chunk = h(".chunk", { role: "presentation" });
      const rows = Math.min(ROWS_A_CHUNK, order.length - number * ROWS_A_CHUNK);
      chunk.style.height = `${rows * LIKELY_ROW_HEIGHT}px`;
      this.watcher.observe(chunk);
      return chunk;
    });
    fill(this.element, this.#chunks);
    this.#make(this.#chunks[0]);
  }

  #make(chunk) {
    const start = this.#chunks.indexOf(chunk) * ROWS_A_CHUNK;
    if (start < 0 || chunk.firstChild) return;
    const rows = this.#order.slice(start, start + ROWS_A_CHUNK).map((position, offset) => {
      this.#made.set(position, this.makeRow(position, start + offset));
      return [this.headings.get(start + offset), this.#made.get(position)];
    });
    fill(chunk, rows).style.height = "";
    this.watcher.unobserve(chunk);
  }

  row(position) {
    return this.#made.get(position);
  }

  redraw(position) {
    const old = this.#made.get(position);
    if (!old) return;
    this.#made.set(position, this.makeRow(position, this.#order.indexOf(position)));
    old.replaceWith(this.#made.get(position));
  }

  reveal(position, block) {
    const place = this.#order.indexOf(position);
    if (place < 0) return;
    // Its neighbours too, or their true height would push it out of the window.
    for (const offset of [-1, 0, 1]) this.#make(this.#chunks[Math.floor(place / ROWS_A_CHUNK) + offset]);
    this.row(position).scrollIntoView({ block });
  }
}
