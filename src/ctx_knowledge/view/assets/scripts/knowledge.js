// The map of themes, a theme's own view, and staging.

// A tile's width follows its size, between what a name needs and what a line can hold. In `rem`.
const TILE = { narrowest: 12, widest: 26 };
const TILES_AT_FIRST = 40;
const NEWEST_AT_FIRST = 6;

const countUnder = (page) => sum(withThemes(page).map((each) => each.entries.length));
const sizeUnder = (page) => sum(withThemes(page).map((each) => each.size));
const weightOf = (page) => `${countedEntries(countUnder(page))} · ${kilobytes(sizeUnder(page))}`;
const stagingAddress = (root) => address("staging", root.key);

function knowledgeView(key) {
  if (!key) return overview();
  const page = pages.get(key) ?? pages.get(key.toLowerCase());
  if (!page) return noSuch("theme", key, html("p", {}, link(address("knowledge"), "See all themes")));
  return pageView(page);
}

function overview() {
  const written = roots.filter((root) => root.entries.length || root.themes.length || root.text);
  if (!written.length) {
    return box("narrow", heading("Nothing is recorded yet"), note("Start with ", code("ctx learning add"), "."));
  }
  const themes = pages.size - roots.length;
  return box(
    "",
    heading("Knowledge"),
    note(joined([countedEntries(entries.length), themes > 0 && counted(themes, "theme")])),
    written.map(kindSection),
  );
}

function kindSection(root) {
  const behind = root.themes.length > 0 && root.size > 0 && `, behind a root of ${kilobytes(root.size)}`;
  const hasEntries = countUnder(root) > 0;
  return html(
    "section",
    { class: `kind ${root.kind}` },
    html("h2", {}, link(pageAddress(root), root.name), " ", hasEntries && soft(weightOf(root), behind)),
    !hasEntries && root.text && pageText(root),
    root.themes.length > 0 && themeMap(root),
    root.themes.length > 1 ? themeList(root) : newestList(root),
  );
}

// A map of one tile, or of none, says too little.
function newestList(root) {
  const all = withThemes(root).flatMap((page) => page.entries);
  if (!all.length) return null;
  return box("card columns", paged(newestFirst(all), entryRow, NEWEST_AT_FIRST));
}

function pageText(page) {
  return box("card padded", markdown(page.text, { path: page.path, own: pageAddress(page) }));
}

function themeMap(page) {
  const tiles = page.themes.map((theme) => ({
    href: pageAddress(theme),
    name: theme.name,
    weight: weightOf(theme),
    gist: withCode(theme.gist, { linked: false }),
    size: sizeUnder(theme),
    style: "tile",
  }));
  tiles.sort((a, b) => b.size - a.size);
  if (!page.parent && page.entries.length) tiles.unshift(stagingTile(page));
  const largest = Math.max(1, ...tiles.map((tile) => tile.size));
  return box(
    "map",
    paged(tiles, (tile) => drawTile(tile, tile.size / largest), TILES_AT_FIRST),
  );
}

function stagingTile(root) {
  return {
    href: stagingAddress(root),
    name: "Staging",
    weight: `${countedEntries(root.entries.length)} in no theme yet`,
    gist: joined(
      newestFirst(root.entries)
        .slice(0, 2)
        .map((entry) => entryTitle(entry)),
    ),
    size: root.size,
    style: "tile staging",
  };
}

function drawTile(tile, share) {
  const width = TILE.narrowest + share * (TILE.widest - TILE.narrowest);
  return html(
    "a",
    { class: tile.style, href: tile.href, style: `flex: ${width} 1 ${width}rem; --share: ${share}` },
    html("strong", { dir: "auto" }, tile.name),
    html("small", {}, tile.weight),
    html("span", { dir: "auto" }, tile.gist),
  );
}

// The same facts as the map, for every level at once.
function themeList(page) {
  const themes = withThemes(page).slice(1);
  const draw = (theme) => pageRow(theme, facts(weightOf(theme)), soft(withCode(theme.gist, { linked: false })));
  return folding(`${counted(themes.length, "theme")} as a list`, () => box("card", paged(themes, draw)), {
    class: "as-list",
  });
}

function trailTo(page) {
  return [
    link(address("knowledge"), "Knowledge"),
    ...pagesAbove(page).map((above) => link(pageAddress(above), above.name)),
  ];
}

function pageView(page) {
  const title = page.parent ? "Entries" : link(stagingAddress(page), "Staging");
  return box(
    `narrow ${page.kind}`,
    crumbs(trailTo(page)),
    heading(page.name),
    page.gist && html("p", { class: "lead", dir: "auto" }, withCode(page.gist)),
    note(joined([weightOf(page), page.path && html("span", { class: "path" }, breakable(page.path))])),
    page.text && pageText(page),
    page.themes.length > 0 && section("Themes", themeMap(page), themeList(page)),
    listing(title, page.entries, entryRow),
  );
}

function stagingView(key) {
  const root = roots.find((page) => page.key === key.toLowerCase());
  if (!root) return noSuch("root", key);
  return box(
    "narrow",
    crumbs(trailTo(root), link(pageAddress(root), root.name)),
    heading("Staging"),
    html(
      "p",
      { class: "lead" },
      withCode(`New entries wait in \`${root.path}\` itself, where every reader sees them whole.`),
      root.entries.some((entry) => entry.in_inbox) && " Those in the inbox count as part of it.",
      withCode(" `ctx digest` proposes a theme for each, and moves them once you approve."),
    ),
    listing(countedEntries(root.entries.length), root.entries, entryRow) ?? note("Nothing is staged."),
  );
}
