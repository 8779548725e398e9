// A segment's text with its codes. A part is a string, or a code: [tag, kind, what it reads as].

const UNSPACED =
  /[\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/u;
const CODE_SIGNS = { break: "↵", tab: "⇥" };

const isText = (part) => typeof part === "string";
const plain = (parts) => parts.map((part) => (isText(part) ? part : part[2])).join("");
const languagesOf = (file, segment) => segment.languages ?? file.languages;
const languagePair = ({ languages: [source, target] }) =>
  `${source.code ? `${source.name} →` : "Into"} ${target.name}`;
const escapedPattern = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Matches any of these as a whole word, in scripts that have spaces. */
function wordPattern(words) {
  const whole = (word) =>
    UNSPACED.test(word)
      ? escapedPattern(word)
      : `(?<![\\p{L}\\p{N}])${escapedPattern(word)}(?![\\p{L}\\p{N}])`;
  return words.length ? new RegExp(`(${words.map(whole).join("|")})`, "iu") : null;
}

function codeChip([tag, kind, text]) {
  const role = tag.startsWith("</") ? "close" : !tag || tag.endsWith("/>") ? "single" : "open";
  const label = CODE_SIGNS[kind] ?? (text.trim() || tag.replace(/\D/g, "") || "?");
  const title = `${{ open: "start of ", close: "end of ", single: "" }[role]}${kind || "code"}`;
  const data = { "data-tag": tag, "data-label": label, "aria-label": `${title} ${label}` };
  return h(`span.code.${role}`, { role: "img", title, contenteditable: "false", ...data });
}

function marked(text, pattern) {
  return pattern ? text.split(pattern).map((piece, at) => (at % 2 ? h("mark", piece) : piece)) : text;
}

function inLanguage(spec, language, ...children) {
  return h(spec, { lang: language.code, dir: language.dir }, children);
}

function segmentText(parts, language, pattern) {
  const shown = parts.map((part) =>
    isText(part) ? marked(part, pattern) : [codeChip(part), part[1] === "break" && h("br")],
  );
  return inLanguage(".text", language, shown);
}
