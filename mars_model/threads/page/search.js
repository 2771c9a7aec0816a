// A search is words and "phrases", which are found in any letter case and with or without accents.

const ACCENTS = "\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u065f"; // with the vowel signs of Hebrew and Arabic
const ACCENT = new RegExp(`[${ACCENTS}]`, "g");
const STROKED = { ł: "l", đ: "d", ø: "o", ı: "i", "’": "'" }; // Unicode does not take these apart
const SCRIPTS_WITH_VARIANTS = [
  [0xc0, 0x6ff],
  [0x1e00, 0x2019],
  [0xff01, 0xff9d],
];

function plain(text) {
  const letters = text.normalize("NFKD").replace(ACCENT, "").normalize("NFC").toLowerCase();
  return [...letters].map((letter) => STROKED[letter] ?? letter).join("");
}

const variants = new Map();
for (const [first, last] of SCRIPTS_WITH_VARIANTS) {
  for (let code = first; code <= last; code++) {
    const letter = String.fromCharCode(code);
    variants.set(plain(letter), (variants.get(plain(letter)) ?? "") + letter);
  }
}

function letterPattern(letter) {
  if (/\s/.test(letter)) return "\\s+";
  if (letter.length > 1) return letter; // beyond 16 bits, as an emoji is
  return `[${letter.replace(/[\\\]^-]/, "\\$&")}${variants.get(letter) ?? ""}][${ACCENTS}]*`;
}

/** A regular expression for each term. */
export function patternsOf(query = "") {
  const terms = [...query.matchAll(/["“„]([^"“”]+)["“”]?|[^\s"“”„]+/g)].map(([word, phrase]) => plain(phrase ?? word));
  const tidy = terms.map((term) => term.trim().replace(/\s+/g, " ")).filter(Boolean);
  return tidy.map((term) => new RegExp([...term].map(letterPattern).join(""), "i"));
}

/** One expression that finds any of the terms, or null if there are none. */
export function anyTermOf(query) {
  const sources = patternsOf(query).map((pattern) => pattern.source);
  return sources.length ? new RegExp(`(${sources.join("|")})`, "i") : null;
}
