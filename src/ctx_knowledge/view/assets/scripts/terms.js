// Typed words as the terms that the index has. This follows `recall/terms.py` and `recall/query.py`.

// Chinese, Japanese, Korean and Thai have no dependable word breaks, so they are compared by pairs of characters.
const UNSPACED = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff";
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`);
const TYPED_WORD = new RegExp(`[${UNSPACED}]+|[^\\s${UNSPACED}]+`, "g");
const WORD = /[\p{L}\p{N}]+(?:[\u0300-\u036f]+[\p{L}\p{N}]*)*/gu;
const PIECE = new RegExp(
  `[${UNSPACED}]+|[A-Z]+(?![\\p{L}--[A-Z]])\\d*|[A-Z]?[[\\p{L}\\p{N}]--[A-Z${UNSPACED}]]+|[A-Z]`,
  "gv",
);
const NUMBER = /(?<![\w.,:#-])[1-9]\d{2,4}(?![\w-]|[.,:]\d)/g;
const PATH_RUN = /[\p{L}\p{N}_.@+[\]/\\-]{3,}/gu;
const FILE_NAME = /^([\w.@+[\]-]*[\w\]]{2}\.[a-z][a-z\d]{0,5}|\.[a-z][\w.-]{2,}|[A-Z][a-z]+file)$/;
const STOP_WORDS = new Set(data.knowledge.stop_words);
const MOST_WORDS = 200;

const isAscii = (text) => !/[^\0-\x7f]/.test(text);
const stemOf = cached(stem);
const tokensOfWord = cached((word) => piecesOf(word).map(stemOf));

// In lower case and without accents.
function folded(text) {
  if (isAscii(text)) return text.toLowerCase();
  const lower = text.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
  return lower.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
}

// The stem of every piece of every word, in order.
function tokensIn(text) {
  return (text.match(WORD) ?? []).flatMap(tokensOfWord);
}

// A word is split where an identifier or a script changes.
function piecesOf(word) {
  const isShouted = !isAscii(word) && word === word.toUpperCase();
  const pieces = (isShouted ? word.toLowerCase() : word).match(PIECE) ?? [];
  return pieces.flatMap((piece) => (STARTS_UNSPACED.test(piece) ? pairsIn(piece) : folded(piece)));
}

function pairsIn(piece) {
  return Array.from({ length: Math.max(1, piece.length - 1) }, (_, start) => piece.slice(start, start + 2));
}

// `words` has, for each typed word, the phrases that may stand for it. `pieces` may match where those do not.
function parseQuery(text) {
  const typed = tellingWords(text).slice(0, MOST_WORDS);
  const words = typed.map(phrasesFor);
  const paths = pathsIn(text);
  const pieces = typed.flatMap((word, position) => {
    if (STARTS_UNSPACED.test(word)) return tokensIn(word).map((token) => [token]);
    return [words[position]];
  });
  for (const term of new Set(paths.flatMap(termsOfPath))) {
    if (!pieces.some(([phrase]) => phrase === term)) pieces.push([term]);
  }
  return { text, words, pieces, paths, phrases: words.map(([phrase]) => phrase) };
}

// The words without stop words, unless there are no others.
function tellingWords(text) {
  const words = [...new Set(text.match(TYPED_WORD))].filter((word) => tokensIn(word).length);
  const bare = (word) => word.replace(/^["'.,?!]+|["'.,?!]+$/g, "").toLowerCase();
  const telling = words.filter((word) => !STOP_WORDS.has(bare(word)));
  return telling.length ? telling : words;
}

// An id is also looked for without its letter, and `readFile` also as one word.
function phrasesFor(word) {
  const phrase = tokensIn(word).join(" ");
  if (/^[ldc]-[a-z2-7]{8}$/i.test(word)) return [phrase, word.slice(2).toLowerCase()];
  if (!/^[a-z\d]+$/i.test(word)) return [phrase];
  return [...new Set([phrase, stemOf(folded(word))])];
}

// What looks like a path or a file's name, as in `recall/mentions.py`.
function pathsIn(text) {
  const runs = text.replace(/\b[a-z]{2,10}:\/\/\S+/g, " ").match(PATH_RUN) ?? [];
  const paths = runs.map((run) => normalPath(run.replace(/^[[@]+|[.\]]+$/g, "")).replace(/^(\.{0,3}\/)+/, ""));
  return [...new Set(paths.filter((path) => !path.includes("..") && (path.includes("/") || FILE_NAME.test(path))))];
}

function termsOfPath(path) {
  const terms = tellingTerms(path.replace(/(?<=\w)\.\w{1,5}$/, ""));
  return terms.filter((term) => !data.knowledge.path_words.includes(term));
}

// The stems of a text, without stop words, single letters and bare numbers.
function tellingTerms(text) {
  const pieces = (text.match(WORD) ?? []).flatMap(piecesOf);
  return pieces.filter((piece) => !STOP_WORDS.has(piece) && !/^([a-z]|\d+)$/.test(piece)).map(stem);
}

// How often a text has each telling term, and each number such as a status or a port.
function termCounts(text) {
  const counts = new Map();
  for (const term of [...tellingTerms(text), ...(text.match(NUMBER) ?? [])]) {
    counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}
