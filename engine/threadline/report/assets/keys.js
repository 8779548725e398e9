// The review view's keyboard.

const KEY_HELP = [
  ["↑ ↓", "Previous or next segment (also K and J)"],
  ["N  P", "Next or previous flagged or open segment"],
  ["C", "Go to the nearest context segment"],
  ["B", "Go back"],
  ["/", "Search"],
];
const PAGE_OF_ROWS = 10;

function onReviewKey(view, event) {
  const isTyping =
    event.target.matches("input[type=search], input[type=password], select") ||
    event.target.isContentEditable;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const { order, file, selected } = view;
  const place = order.indexOf(selected);
  const step = (by) => () => view.select(order[Math.max(0, Math.min(order.length - 1, place + by))]);
  const doubts = (places) => places.filter((at) => needsAttention(file.segments[at]));
  const anywhere = {
    j: step(1),
    k: step(-1),
    n: () => view.select(doubts([...order.slice(place + 1), ...order])[0]),
    p: () => view.select(doubts([...order, ...order.slice(0, place)]).at(-1)),
    c: () => selected >= 0 && view.follow(linksOf(file.segments[selected]).at(-1)?.position),
    b: () => view.follow(view.trail.at(-1), view.trail.slice(0, -1)),
    "/": () => view.search.select(),
  };
  const inList = {
    arrowdown: step(1),
    arrowup: step(-1),
    pagedown: step(PAGE_OF_ROWS),
    pageup: step(-PAGE_OF_ROWS),
    home: step(-order.length),
    end: step(order.length),
    enter: () => view.editor?.open(view),
  };
  const key = event.key.toLowerCase();
  const act = anywhere[key] ?? ([view.grid, document.body].includes(event.target) && inList[key]);
  if (!act) return;
  event.preventDefault();
  act();
}
