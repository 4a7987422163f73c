// The data that `operations/view.py` gathered, and ways to find a thing in it. `results/view.py` describes it.

const data = JSON.parse(document.getElementById("data").textContent);
const { entries } = data.knowledge;
const { items } = data.work;
const { files } = data.files;

const itemsAt = (numbers) => numbers.map((number) => items[number]);
const dayOf = (entry) => entry.date.slice(0, "YYYY-MM-DD".length);
const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
const isGlob = (path) => /[*?]/.test(path);
const normalPath = (path) =>
  path
    .trim()
    .replaceAll("\\", "/")
    .replace(/^(\.\/)+|\/+$/g, "") || ".";

// Roots and themes

const pages = new Map(data.knowledge.pages.map((page) => [page.key, { ...page, themes: [], entries: [] }]));
const pagesByPath = new Map();
for (const page of pages.values()) {
  pages.get(page.parent)?.themes.push(page);
  // A folder of records may have other files too, so its path leads to the folder.
  if (/\.(md|markdown)$/i.test(page.path)) pagesByPath.set(page.path, page);
}
const roots = [...pages.values()].filter((page) => !page.parent);

function withThemes(page) {
  return [page, ...page.themes.flatMap(withThemes)];
}

function pagesAbove(page) {
  if (!page.parent) return [];
  const parent = pages.get(page.parent);
  return [...pagesAbove(parent), parent];
}

// Entries

const entriesByName = new Map();
const entriesByPath = new Map();
const replacers = new Map();
for (const [number, entry] of entries.entries()) {
  entry.number = number;
  pages.get(entry.page).entries.push(entry);
  append(entriesByPath, entry.path, entry);
  for (const name of [entry.id.toLowerCase(), ...(entry.numbers ?? [])]) append(entriesByName, name, entry);
  for (const id of entry.replaces ?? []) replacers.set(id.toLowerCase(), entry);
}

const newestFirst = (some) => some.toSorted((a, b) => compare(b.date, a.date) || compare(b.id, a.id));
const nearestAndNewest = newestFirst(entries).sort((a, b) => a.distance - b.distance);

// The file that an entry's links start from. One in the inbox is written as if it were in the root.
const linkBaseOf = (entry) => (entry.in_inbox ? pages.get(entry.page).path : entry.path);

// By its id, or by a number such as `ADR-012`. Each project numbers its own records, and the nearest is meant.
function entryNamed(name) {
  const lower = name.toLowerCase();
  const number = lower.replace(/^([a-z]+)[-_ ]?#?0*(?=\d)/, "$1");
  const named = entriesByName.get(lower) ?? entriesByName.get(number) ?? [];
  return named.toSorted((a, b) => a.distance - b.distance)[0];
}

// Tasks and goals

const itemsById = new Map();
for (const item of items) {
  Object.assign(item, { subtasks: [], blocked: [], work: [] });
  if (!itemsById.has(item.id.toLowerCase())) itemsById.set(item.id.toLowerCase(), item);
}
const itemNamed = (id) => itemsById.get(id.toLowerCase());
for (const item of items) {
  items[item.parent_item]?.subtasks.push(item);
  for (const blocker of itemsAt(item.blockers)) blocker.blocked.push(item);
  for (const id of item.goals) itemNamed(id).work.push(item);
}

// One task alone is no path, so a project without links has none.
const criticalPath = data.work.critical.length > 1 ? itemsAt(data.work.critical) : [];
const criticalSteps = new Map(criticalPath.map((item, step) => [item, step]));

// Files

const filesByPath = new Map();
// For each folder, the paths of the files and folders that are directly in it. The top is the empty string.
const folders = new Map([["", new Set()]]);
files.forEach((file, number) => {
  file.number = number;
  filesByPath.set(file.path, file);
  addToFolders(file.path);
});

function addToFolders(path) {
  const folder = folderOf(path);
  if (!folders.has(folder)) {
    folders.set(folder, new Set());
    addToFolders(folder);
  }
  folders.get(folder).add(path);
}

const surfaces = new Map(Object.entries(data.files.under));
const numbersUnder = (surface) => surfaces.get(surface) ?? [];
