// Every thing has an address: `#/VIEW/KEY`, where the key may have slashes of its own.

function address(view, key = "") {
  if (!key) return `#/${view}`;
  return `#/${view}/${encodeURIComponent(key.toWellFormed()).replaceAll("%2F", "/")}`;
}

const entryAddress = (entry) => address("entry", entry.id);
const itemAddress = (item) => address("work", item.id);
const pageAddress = (page) => address("knowledge", page.key);
const fileAddress = (path) => address("files", path);

// An address may have been cut off in the middle of an escape. It is then taken as it is.
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function currentAddress() {
  const [, view = "", ...key] = location.hash.split("/");
  return { view, key: decoded(key.join("/")) };
}

// What an id or an entry's number leads to. An id that was replaced has an address too, which says so.
function addressOfName(name) {
  const entry = entryNamed(name);
  if (entry) return entryAddress(entry);
  if (replacers.has(name.toLowerCase())) return address("entry", name);
  const item = itemNamed(name);
  return item && itemAddress(item);
}

// What a path from the project's top leads to: a root or a theme, an entry that is a file, or a file or folder.
function addressOfPath(path) {
  if (pagesByPath.has(path)) return pageAddress(pagesByPath.get(path));
  if (entriesByPath.has(path)) return entryAddress(entriesByPath.get(path)[0]);
  if (filesByPath.has(path) || folders.has(path) || surfaces.has(path)) return fileAddress(path);
  return null;
}

// What a Markdown link leads to, where `from` is the file that it is written in.
function addressOfLink(destination, from) {
  const [target, fragment = ""] = destination.split("#").map(decoded);
  let path = from;
  if (target) path = resolved(target, folderOf(from));
  const entry = entriesByPath.get(path)?.find((other) => anchorOf(other) === fragment.toLowerCase());
  if (fragment && entry) return entryAddress(entry);
  return addressOfPath(path) ?? addressOfPath(resolved(target, ""));
}

function resolved(target, folder) {
  const parts = [];
  const start = target.startsWith("/") ? [] : folder.split("/");
  for (const part of [...start, ...target.split("/")]) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/") || ".";
}

// The fragment that GitHub gives to an entry's heading.
function anchorOf(entry) {
  const words = entry.text
    .match(/^[ #]*(.*)/)[1]
    .trim()
    .toLowerCase();
  return words.replace(/[^\p{L}\p{N}\p{M} _-]/gu, "").replaceAll(" ", "-");
}

// What the page says of an address that leads nowhere.
function noSuch(what, key, ...advice) {
  return box(
    "narrow",
    heading(`No such ${what}`),
    note("Nothing on this page is called “", html("bdi", {}, key), "”. It may have been renamed or removed."),
    advice,
    key && html("p", {}, link(address("search", nameOf(key) || key), "Search for it")),
  );
}
