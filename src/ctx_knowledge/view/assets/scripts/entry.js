// One entry, with its history of use.

const SHORT_COMMIT = 8;

function entryView(name) {
  const entry = entryNamed(name);
  if (!entry) return missingEntry(name);
  const page = pages.get(entry.page);
  const trail = [
    trailTo(page),
    link(pageAddress(page), page.name),
    !page.parent && link(stagingAddress(page), "Staging"),
  ];
  const place = html("span", { class: "path" }, breakable(entry.path), `:${entry.line}`);
  return box(
    "reading",
    crumbs(trail.flat()),
    heading(entryTitle(entry, { path: linkBaseOf(entry), own: entryAddress(entry) })),
    note(joined([entry.id, dayOf(entry), ...(entry.labels ?? []), place])),
    withAside(
      [standingOf(entry), html("article", { class: "card padded" }, entryBody(entry)), neighboursOf(entry, page)],
      [concernsSection(entry), lineageOf(entry), citationsOf(entry), mentionsOf(entry)],
    ),
  );
}

function missingEntry(name) {
  const replacer = replacers.get(name.toLowerCase());
  if (!replacer) return noSuch("entry", name);
  return box("narrow", heading(`${name} was replaced`), listing("What stands for it now", [replacer], entryRow));
}

function standingOf(entry) {
  if (entry.mark === "superseded") return box("notice", "This entry is superseded, and is no longer given to agents.");
  if (entry.mark === "stale")
    return box("notice", "This entry is marked stale, and is withheld until it is revalidated.");
  return entry.warnings?.map((warning) => box("notice", withReferences(warning)));
}

function neighboursOf(entry, page) {
  const position = page.entries.indexOf(entry);
  const step = (other, label) => (other ? row(entryAddress(other), entryTitle(other), facts(label)) : html("span", {}));
  return box("steps", step(page.entries[position - 1], "← Previous"), step(page.entries[position + 1], "Next →"));
}

// An id may name an entry that is no longer in any page.
function entryRowById(id) {
  const entry = entryNamed(id);
  return entry ? entryRow(entry) : box("row", id, facts("No longer in the memory"));
}

function lineageOf(entry) {
  const superseded = entries.filter((other) => other.superseded_by?.includes(entry.id));
  return [
    listing("Superseded by", entry.superseded_by ?? [], entryRowById),
    listing("Supersedes", superseded, entryRow),
    listing("Replaces", entry.replaces ?? [], entryRowById),
  ];
}

function citationsOf(entry) {
  const { commits = [], files: citing = [], omitted = 0 } = entry.cited ?? {};
  const commitRow = ({ commit, date, subject }) =>
    box("row", html("bdi", {}, subject), facts(commit.slice(0, SHORT_COMMIT), date));
  const rows = [...citing.map(({ path, line }) => fileRow(path, facts(`line ${line}`))), ...commits.map(commitRow)];
  return section(
    "Cited in",
    rows.length ? box("card", rows) : note("No commit or file is known to cite this entry."),
    omitted > 0 && note(`And ${figure(omitted)} more.`),
    data.knowledge.citation_notes.map((text) => note(sentence(text))),
  );
}

function mentionsOf(entry) {
  const isSuccessor = (other) => entry.superseded_by?.includes(other.id) || other.superseded_by?.includes(entry.id);
  const naming = entries.filter((other) => other !== entry && other.text.includes(entry.id) && !isSuccessor(other));
  const isGiven = (item) =>
    [...item.known.found, ...(item.related ?? [])].some(([number]) => entries[number] === entry);
  const work = items.filter(
    (item) => item.title.includes(entry.id) || item.text.includes(entry.id) || (item.open && isGiven(item)),
  );
  return [
    listing("Named by", naming, entryRow, OTHERS_AT_FIRST),
    listing("Work that it bears on", work, itemRow, OTHERS_AT_FIRST),
  ];
}
