// A file with what changes along with it, what is known of it and the work on it; and folders and patterns of files.

// As many as `ctx graph read` lists, and then how many more each press of the button adds.
const RELATED_AT_FIRST = 10;
const RELATED_STEP = 30;
const FILES_MATCHED = 20;
const BEST_KNOWN = 10;
const EVIDENCE = { observed: "observed", declared: "declared", git: "history", inferred: "inferred" };

function filesView(typedPath) {
  if (!files.length) return box("narrow", heading("No files are known"), graphNotes());
  const path = normalPath(typedPath);
  const matches = box("matches");
  const filter = filterField("Find a file", matches, drawMatches);
  return box("files", box("finder", filter, matches), contentsOf(path));
}

function drawMatches(typed) {
  if (!typed) return null;
  const found = matchFiles(typed);
  if (!found.length) return note("No matches.");
  return box(
    "card",
    paged(found, (file) => fileRow(file.path), FILES_MATCHED),
  );
}

function contentsOf(path) {
  if (path === ".") return topView();
  if (filesByPath.has(path)) return fileView(filesByPath.get(path));
  if (folders.has(path)) return severalFiles(path, folderListing(path));
  const named = [...surfaces.keys()].find((surface) => normalPath(surface) === path);
  const covered = numbersUnder(named).map((number) => files[number].path);
  if (covered.length)
    return severalFiles(path, listing(`${counted(covered.length, "file")} that it covers`, covered, fileRow));
  const work = listing("Work that names it", workOn(new Set([named])), itemRow);
  return noSuch(
    "file",
    path,
    note("The page has the files that git tracks, so one that is yet to be made is not here."),
    work,
  );
}

const graphNotes = (own = []) => [...own, ...data.files.notes].map((text) => note(withCode(sentence(text))));

function pathHeading(path) {
  const parts = path.split("/");
  const above = parts.slice(0, -1).map((name, depth) => {
    const folder = parts.slice(0, depth + 1).join("/");
    return folders.has(folder) ? link(fileAddress(folder), name) : name;
  });
  return [crumbs(link(address("files"), "Files"), above), heading(nameOf(path))];
}

function topView() {
  const knownCount = (file) => file.known.found.length + file.known.omitted;
  const known = files.filter((file) => file.known?.found.length).sort((a, b) => knownCount(b) - knownCount(a));
  const draw = (file) => fileRow(file.path, facts(countedEntries(knownCount(file))));
  return [
    heading("Files"),
    note(counted(files.length, "file")),
    withAside([folderListing(""), graphNotes()], listing("Most written about", known, draw, BEST_KNOWN)),
  ];
}

function folderListing(folder) {
  const inside = [...folders.get(folder)];
  const draw = (path) => {
    const name = html("span", { class: "path" }, nameOf(path), folders.has(path) && "/");
    return row(fileAddress(path), name);
  };
  const inOrder = [...inside.filter((path) => folders.has(path)), ...inside.filter((path) => !folders.has(path))];
  return section("In this folder", box("card columns", paged(inOrder, draw, 2 * PAGE_SIZE)));
}

// A folder or a pattern.
function severalFiles(path, list) {
  const isInside = (other) => other === path || other.startsWith(`${path}/`);
  const meets = (surface) =>
    normalPath(surface) === path || numbersUnder(surface).some((number) => isInside(files[number].path));
  const known = new Map(files.filter((file) => isInside(file.path)).flatMap((file) => file.known?.found ?? []));
  const work = workOn(new Set([...surfaces.keys()].filter(meets)));
  return [
    isGlob(path) ? [crumbs(link(address("files"), "Files")), heading(path)] : pathHeading(path),
    withAside(list, [
      listing("Known of its files", [...known], reasonRow, BEST_KNOWN),
      listing("Work on it", work, itemRow, BEST_KNOWN),
    ]),
  ];
}

// The items that have one of these surfaces, or have it as their scope. Open ones come first.
function workOn(named) {
  const found = items.filter((item) => [...item.surface, ...item.scope].some((surface) => named.has(surface)));
  return [...found.filter((item) => item.open), ...found.filter((item) => !item.open)];
}

function fileView(file) {
  const command = `ctx graph read ${file.path}`;
  const citing = entries.filter((entry) => entry.cited?.files.some(({ path }) => path === file.path));
  const page = pagesByPath.get(file.path);
  return [
    pathHeading(file.path),
    note(joined([file.sort, page && link(pageAddress(page), "Read it")])),
    withAside(
      [section("Read with it", relatedList(file)), graphNotes(file.notes)],
      [
        knownSection(file.known, "No entry is anchored to this file, or mentions it.", command),
        listing("Cited in this file", citing, entryRow, BEST_KNOWN),
        note(code("ctx graph read"), " also finds entries by a file's words and commits."),
        listing("Work on it", workOn(surfacesOver(file.number)), itemRow, BEST_KNOWN),
      ],
    ),
  ];
}

// A longer list is ranked again, since its lines are grouped by their evidence.
function relatedList(file, limit = RELATED_AT_FIRST) {
  const { related, total } = relatedTo(file, limit);
  if (!total) return note("No file is known to go with this one.");
  const draw = ({ path, layer, reason }) => fileRow(path, facts([tag(EVIDENCE[layer.split("_")[0]]), " ", reason]));
  const showMore = () => {
    const longer = relatedList(file, limit + RELATED_STEP);
    list.replaceWith(longer);
    longer.children[limit].focus({ preventScroll: true });
  };
  const more = total > limit && button(`Show more (${figure(total - limit)} left)`, showMore, { class: "more" });
  const list = box("card related", related.map(draw), more);
  return list;
}
