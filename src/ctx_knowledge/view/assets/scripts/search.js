// The results of a search, each with an excerpt in which the words are marked.

const ENTRIES_AT_FIRST = 10;
const OTHERS_AT_FIRST = 5;
// An excerpt is this many words long, has a few before the first that matches, and comes from a text's beginning.
const EXCERPT_WORDS = 30;
const WORDS_BEFORE = 5;
const CHARACTERS_READ = 20000;
const MATCHES_TRIED = 50;
const MARKABLE = new RegExp(`([${UNSPACED}]|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+)`, "v");

// The tokens by which a search may have found a word.
const formsOf = cached((word) => [...tokensIn(word), ...phrasesFor(word).slice(1)]);

function searchView(text) {
  if (!text.trim()) return box("narrow", heading("Search"), note("Type some words in the box above."));
  const query = parseQuery(text);
  const matched = matchEntries(query);
  const hit = hitsFor(query, matched.unfinished);
  const groups = entryGroups(query, matched);
  const found = { pages: matchPages(query), items: matchItems(query), files: matchFiles(text.trim()) };
  const entryCount = sum(groups.map(([, own]) => own.length));

  const totals = joined([
    entryCount > 0 && countedEntries(entryCount),
    found.pages.length > 0 && counted(found.pages.length, "theme"),
    found.items.length > 0 && counted(found.items.length, "task"),
    found.files.length > 0 && counted(found.files.length, "file"),
  ]);
  const amongEntries = groups.map(([title, own]) => listing(title, own, hit.entry, ENTRIES_AT_FIRST));
  const others = [
    listing("Themes", found.pages, hit.page, OTHERS_AT_FIRST),
    listing("Tasks", found.items, hit.item, OTHERS_AT_FIRST),
    listing("Files", found.files, hit.file, OTHERS_AT_FIRST),
  ];
  const bothSides = entryCount > 0 && others.some(Boolean);
  return box(
    bothSides ? "results" : "results narrow",
    heading(totals.length ? "Results for “" : "No matches for “", html("bdi", {}, text), "”"),
    html("p", { class: "note", role: "status" }, totals),
    searchNotes(query),
    bothSides ? withAside(amongEntries, others) : [amongEntries, others],
  );
}

// The entries under their titles. Those that are anchored to a path come first, unless it is part of a question.
function entryGroups(query, { every, some }) {
  const anchored = new Set();
  if (query.words.length < QUESTION_WORDS) {
    const known = query.paths.flatMap((path) => filesByPath.get(path)?.known?.found ?? []);
    for (const [number] of known) anchored.add(entries[number]);
  }
  const isElsewhere = (entry) => !anchored.has(entry);
  return [
    ["Entries about that file", [...anchored]],
    ["Entries", every.filter(isElsewhere)],
    ["Entries with some of the words", some.filter(isElsewhere)],
  ];
}

// What the command looks at and the page cannot.
function searchNotes(query) {
  const namesAFile = query.paths.some((path) => filesByPath.has(path) || folders.has(path));
  return [
    data.knowledge.by_meaning && note(withCode("This page searches by words. `ctx search` also searches by meaning.")),
    namesAFile && note(withCode("For a path, `ctx search` also finds the entries that its commits cite.")),
    data.work.has_archive && note(withCode("Most archived tasks are not on this page. `ctx search` finds those too.")),
  ];
}

// For each sort of thing, a function that draws it as a result.
function hitsFor(query, unfinished) {
  const tokens = new Set([...query.words, ...query.pieces].flat().flatMap((phrase) => phrase.split(" ")));
  const beginning = unfinished.split(" ").at(-1);
  const isWanted = (token) => tokens.has(token) || (beginning !== "" && token.startsWith(beginning));
  const matchesIn = (word) => formsOf(word).filter(isWanted);
  const isMatch = (word) => (STARTS_UNSPACED.test(word) ? query.text.includes(word) : matchesIn(word).length > 0);
  const excerpt = (text) => html("span", { class: "excerpt", dir: "auto" }, excerptOf(text, matchesIn));
  const result = (drawn) => withMarks(drawn, isMatch);
  return {
    entry: (entry) => result(entryRow(entry, excerpt(entry.text.replace(/.*/, "")))),
    page: (page) => result(pageRow(page, excerpt(`${page.gist} ${page.text}`))),
    item: (item) => result(itemRow(item, excerpt(notInRow(item)))),
    file: (file) => result(fileRow(file.path)),
  };
}

// A row has only the two ends of a long title.
function notInRow(item) {
  if (item.title.length <= LONGEST_TITLE) return item.text;
  return `${item.title} ${item.text}`;
}

// The stretch of a text that has most of the different words.
function excerptOf(text, matchesIn) {
  const plain = text
    .slice(0, CHARACTERS_READ)
    .replace(/\*\*|`|~~|\]\([^)\s]*\)/g, (marks) => (marks[0] === "]" ? "]" : ""));
  // A script without spaces would otherwise be one long word.
  const words = plain.replace(/\s+/g, " ").match(/\S{1,40} ?/gu) ?? [];
  const matched = words.map(matchesIn);
  const positions = [...words.keys()].filter((position) => matched[position].length).slice(0, MATCHES_TRIED);
  const variety = (position) => new Set(matched.slice(position, position + EXCERPT_WORDS - WORDS_BEFORE).flat()).size;
  const [best = 0] = positions.sort((a, b) => variety(b) - variety(a));
  const start = best > 2 * WORDS_BEFORE ? best - WORDS_BEFORE : 0;
  const end = start + EXCERPT_WORDS;
  return [start > 0 && "…", words.slice(start, end).join("").trim(), end < words.length && "…"];
}

function withMarks(drawn, isMatch) {
  const texts = [];
  const walker = document.createTreeWalker(drawn, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const node of texts.filter((text) => !text.parentElement.closest("small"))) {
    // Splitting leaves the words at the odd positions.
    const parts = node.data.split(MARKABLE);
    node.replaceWith(...parts.map((part, position) => (position % 2 && isMatch(part) ? html("mark", {}, part) : part)));
  }
  drawn.normalize();
  return drawn;
}
