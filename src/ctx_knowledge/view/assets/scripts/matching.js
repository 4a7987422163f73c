// What a search finds, as `recall/search.py` and `operations/search.py` have it. A test holds the two together.

// The words of a question this long need not all occur in its answer.
const QUESTION_WORDS = 3;
// Only the first so many are looked at more closely.
const RERANKED = 100;
// Beside the cosine, which weighs 1.
const BM25_WEIGHT = 0.5;
// BM25 as SQLite has it. A word in the title counts five times.
const COLUMN_WEIGHTS = [5, 1, 1];
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
const LEAST_RARITY = 1e-6;
// Typing makes a new phrase with each key, and each may hold a score for every entry.
const PHRASES_KEPT = 30;
// Only a word's first letter costs a pass over all the text. A long paste is not narrowed down letter by letter.
const LETTERS_NARROWED_BY = 8;

const averageLength = sum(entries.map((entry) => entry.length)) / entries.length;
const scoresByPhrase = new Map();
// One pass over one long text is several times quicker than a pass over each entry. No phrase has two spaces.
const COLUMN_BREAK = "  ";
const columns = entries.flatMap((entry) => entry.words);
const allColumns = [...columns, ""].join(COLUMN_BREAK);
// Where each column's break ends in that text.
const columnEnds = [];
for (const column of columns) columnEnds.push((columnEnds.at(-1) ?? 0) + column.length + COLUMN_BREAK.length);

// The entries with `every` word and those with only `some`, each in the order of `ctx search`.
// `unfinished` is the last word, if it was taken for the beginning of one.
function matchEntries(query) {
  if (!query.words.length) {
    return { every: entries.filter((entry) => entry.text.includes(query.text.trim())), some: [], unfinished: "" };
  }
  let unfinished = "";
  let byEvery = havingEvery(query.words.map(havingAny));
  if (!byEvery.some(Boolean) && query.words.at(-1).length === 1) {
    unfinished = query.phrases.at(-1);
    byEvery = havingEvery([...query.words.slice(0, -1).map(havingAny), havingPhrase(unfinished, true)]);
  }
  const scores = scoresOf(query, byEvery);
  const found = bestFirst(scores);
  const every = found.filter((entry) => byEvery[entry.number]);
  const some = found.filter((entry) => !byEvery[entry.number]);
  return { every: reranked(every, query), some, unfinished };
}

// A question, or words that no entry has all of, may also be answered by entries that have only some of them.
function scoresOf(query, byEvery) {
  const isLoose = !byEvery.some(Boolean) || query.words.length >= QUESTION_WORDS || query.paths.length > 0;
  if (query.pieces.length < 2 || !isLoose) return byEvery;
  const byWords = havingAny(query.pieces.flat()).map((score, number) => score || byEvery[number]);
  const byLikeness = likenessTo(query.text, byWords, RERANKED);
  return added([scaled(byLikeness, 1), scaled(byWords, BM25_WEIGHT)]);
}

// The index drops marks, so `C++` and `C#` are told apart here. An entry that was superseded comes after the others.
function reranked(found, query) {
  const typed = query.text.toLowerCase().split(/\s+/);
  const marked = typed.filter((word) => /[^\p{L}\p{N}]/u.test(word));
  const first = found.slice(0, RERANKED).map((entry) => ({
    entry,
    missing: marked.filter((word) => !entry.text.toLowerCase().includes(word)).length,
    superseded: Number(entry.mark === "superseded"),
  }));
  first.sort((a, b) => a.missing - b.missing || a.superseded - b.superseded);
  return [...first.map(({ entry }) => entry), ...found.slice(RERANKED)];
}

function havingEvery(lists) {
  const scores = added(lists);
  for (const list of lists) {
    for (let number = 0; number < list.length; number++) {
      if (!list[number]) scores[number] = 0;
    }
  }
  return scores;
}

function havingAny(phrases) {
  if (phrases.length === 1) return havingPhrase(phrases[0], false);
  return added(phrases.map((phrase) => havingPhrase(phrase, false)));
}

function havingPhrase(phrase, isUnfinished) {
  const key = `${phrase} ${isUnfinished}`;
  const scores = scoresByPhrase.get(key) ?? scoresFor(phrase, isUnfinished);
  scoresByPhrase.delete(key);
  scoresByPhrase.set(key, scores);
  if (scoresByPhrase.size > PHRASES_KEPT) scoresByPhrase.delete(scoresByPhrase.keys().next().value);
  return scores;
}

function scoresFor(phrase, isUnfinished) {
  const counts = countsOf(phrase, isUnfinished);
  const matching = counts.filter(Boolean).length;
  const rarity = Math.max(LEAST_RARITY, Math.log((entries.length - matching + 0.5) / (matching + 0.5)));
  return counts.map((count, number) => {
    const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * entries[number].length) / averageLength);
    return (rarity * count * (SATURATION + 1)) / (count + damping);
  });
}

// How often each entry has a phrase, with each time counted by the weight of its column.
function countsOf(phrase, isUnfinished) {
  const counts = noScores();
  let column = 0;
  for (const place of placesOf(isUnfinished ? phrase : `${phrase} `)) {
    while (place >= columnEnds[column]) column += 1;
    counts[Math.floor(column / COLUMN_WEIGHTS.length)] += COLUMN_WEIGHTS[column % COLUMN_WEIGHTS.length];
  }
  return counts;
}

// Where a token of `allColumns` begins with a text. While a word is typed, each key narrows down what the last found.
const placesOf = cached((text) => {
  if (text.length <= 1) return scanFor(text);
  const shorter = text.slice(0, Math.min(text.length - 1, LETTERS_NARROWED_BY));
  // Comparing one letter is several times quicker than `startsWith`, and rules out most places.
  const next = text.charCodeAt(shorter.length);
  const likely = placesOf(shorter).filter((place) => allColumns.charCodeAt(place + shorter.length) === next);
  return likely.filter((place) => allColumns.startsWith(text, place));
});

function scanFor(text) {
  const places = [];
  for (let place = allColumns.indexOf(text); place >= 0; place = allColumns.indexOf(text, place + 1)) {
    if (place === 0 || allColumns[place - 1] === " ") places.push(place);
  }
  return places;
}

// Open, then closed, then archived, and in each those with the words in their titles first.
function matchItems(query) {
  const found = withEveryWord(items, query, (item) => `${item.title} ${item.text}`);
  const titles = found.map((item) => ({ item, words: item.title_words }));
  const byTitle = new Set(withEveryWord(titles, query, ({ item }) => item.title).map(({ item }) => item));
  const laterArchive = (a, b) => a.archived && compare(b.path, a.path);
  return found.sort(
    (a, b) => a.archived - b.archived || b.open - a.open || byTitle.has(b) - byTitle.has(a) || laterArchive(a, b),
  );
}

function matchPages(query) {
  return withEveryWord([...pages.values()], query, (page) => page.text);
}

// A query of marks alone has no words, and is looked for as it is.
function withEveryWord(things, query, textOf) {
  if (!query.phrases.length) return things.filter((thing) => textOf(thing).includes(query.text.trim()));
  return things.filter((thing) => query.phrases.every((phrase) => ` ${thing.words} `.includes(` ${phrase} `)));
}

// Those that are called just that come first, and then those with the words in their names.
function matchFiles(typed) {
  const fits = filterFor(typed);
  const wanted = folded(typed);
  const ranks = [[], [], []];
  for (const file of files) {
    file.folded ??= folded(file.path);
    if (!fits(file.folded)) continue;
    if (`/${file.folded}`.endsWith(`/${wanted}`)) ranks[0].push(file);
    else if (fits(nameOf(file.folded))) ranks[1].push(file);
    else ranks[2].push(file);
  }
  return ranks.flat();
}
