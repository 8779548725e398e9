// How a segment differs from a match, word by word.

const LARGEST_COMPARISON = 4_000_000;
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

/** Runs of [kind, text], where kind is "same", "del" (only in `before`) or "ins" (only in `after`). */
function differences(before, after) {
  const [old, now] = [before, after].map((text) => Array.from(WORDS.segment(text), (word) => word.segment));
  if (old.length * now.length > LARGEST_COMPARISON)
    return [
      ["del", before],
      ["ins", after],
    ];
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i][j] =
        old[i] === now[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const runs = [];
  let [i, j, removed, added, gap] = [0, 0, "", "", ""];
  const closeChange = () => {
    runs.push(["del", removed], ["ins", added], ["same", gap]);
    removed = added = gap = "";
  };
  while (i < old.length || j < now.length) {
    if (old[i] === now[j]) {
      gap += old[i++];
      j++;
      // A space between two changes belongs to them, or a changed phrase would be read word by word.
      if (gap.trim() || !(removed && added)) closeChange();
    } else {
      [removed, added, gap] = [removed + gap, added + gap, ""];
      if (j === now.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1])) removed += old[i++];
      else added += now[j++];
    }
  }
  closeChange();
  return runs.filter(([, text]) => text);
}

function differenceText(before, after, language) {
  const runs = differences(before, after).map(([kind, text]) => (kind === "same" ? text : h(kind, text)));
  return inLanguage(".text", language, runs);
}
