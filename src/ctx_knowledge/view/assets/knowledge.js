// The map of themes, a theme's entries, search and findings.

const pages = new Map(data.pages.map((page) => [page.key, { ...page, children: [] }]));
for (const page of pages.values()) {
  pages.get(page.parent)?.children.push(page);
  page.entries = data.entries.slice(page.first, page.first + page.count);
  for (const entry of page.entries) entry.page = page;
}
const total = (page, field) => page.children.reduce((sum, child) => sum + total(child, field), page[field]);
const kilobytes = (size) => `${(size / 1000).toLocaleString("en", { maximumFractionDigits: size < 10000 ? 1 : 0 })}\u00a0KB`;
const weight = (count, size) => `${counted(count, "entry", "entries")} · ${kilobytes(size)}`;

// Halve the tiles by weight, and cut the box across its longer side. Text wants boxes wider than they are tall.
function treemap(tiles, box) {
  if (tiles.length === 1) return [{ ...tiles[0], ...box }];
  const sum = tiles.reduce((all, tile) => all + tile.size, 0);
  let [count, first] = [1, tiles[0].size];
  while (count < tiles.length - 1 && first + tiles[count].size / 2 < sum / 2) first += tiles[count++].size;
  const [start, length] = box.width > 1.7 * box.height ? ["left", "width"] : ["top", "height"];
  const cut = (box[length] * first) / sum;
  return [
    ...treemap(tiles.slice(0, count), { ...box, [length]: cut }),
    ...treemap(tiles.slice(count), { ...box, [start]: box[start] + cut, [length]: box[length] - cut }),
  ];
}

function themeMap(page, withStaging) {
  const tiles = page.children.map((child) => ({
    ...child,
    size: total(child, "size") + 1,
    detail: weight(total(child, "count"), total(child, "size")),
  }));
  if (withStaging && page.count) {
    const gist = page.entries.slice(0, 12).map((entry) => entry.title).join(" · ");
    tiles.push({ ...page, name: "Staging", gist, detail: weight(page.count, page.size), staging: true });
  }
  if (!tiles.length) return null;
  const width = Math.min(document.querySelector("main").clientWidth, withStaging ? Infinity : 880);
  const height = Math.max(130, (tiles.length * 50000) / width);
  const placed = treemap(tiles.sort((a, b) => b.size - a.size), { left: 0, top: 0, width, height });
  const draw = (tile) =>
    html(
      "a",
      {
        class: tile.staging ? "tile staging" : "tile",
        href: href("knowledge", tile.key),
        title: `${tile.name}: ${tile.gist}`,
        style: `left:${(100 * tile.left) / width}%;width:${(100 * tile.width) / width}%;top:${tile.top}px;height:${tile.height}px`,
      },
      html("div", {}, html("div", {}, html("strong", {}, tile.name), html("small", {}, tile.detail), html("p", {}, tile.gist))),
    );
  return html("div", { class: "map", style: `height:${height}px;--hue:var(--${page.kind})` }, placed.map(draw));
}

function knowledgeView(key) {
  const page = pages.get(key);
  if (page) return themeView(page);
  const roots = [...pages.values()].filter((root) => !root.parent && total(root, "count") + root.children.length);
  const draw = (root) =>
    html(
      "section",
      { class: "kind", style: `--hue:var(--${root.kind})` },
      html("h1", {}, html("a", { href: href("knowledge", root.key) }, root.name)),
      note(`${weight(total(root, "count"), total(root, "size"))}, behind a root of ${kilobytes(root.size)}`),
      themeMap(root, true),
    );
  return roots.length ? roots.map(draw) : note("Nothing is recorded yet. Start with: ctx learning add");
}

function themeView(page) {
  const trail = [];
  for (let above = pages.get(page.parent); above; above = pages.get(above.parent)) {
    trail.unshift(html("a", { href: href("knowledge", above.key) }, above.name), " / ");
  }
  return html(
    "div",
    { class: "narrow" },
    html("p", { class: "soft" }, html("a", { href: "#/knowledge" }, "Map"), " / ", trail),
    html("h1", {}, page.name),
    note(page.gist),
    themeMap(page, false),
    section(`${page.parent ? "Entries" : "Staging"} (${page.count})`, page.entries, entryView),
  );
}

function searchView(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const characters = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };
  const textOf = (entry) =>
    (entry.text ??= folded(`${entry.id} ${entry.title} ${entry.html.replace(/<[^>]*>|&\w+;/g, (m) => characters[m] ?? "")}`));
  const inTitle = (entry) => words.filter((word) => folded(entry.title).includes(word)).length;
  const found = data.entries.filter((entry) => words.every((word) => textOf(entry).includes(word)));
  const ranked = found.map((entry) => [inTitle(entry), entry]).sort((a, b) => b[0] - a[0]);
  return html(
    "div",
    { class: "narrow" },
    html("h1", { role: "status" }, `${counted(found.length, "entry", "entries")} with “${query}”`),
    section("Best first", ranked, ([, entry]) => entryView(entry, [entry.page.key])),
  );
}

function findingsView() {
  const draw = (finding) =>
    html(
      "div",
      { class: "row" },
      tag(finding.code, finding.severity),
      html("span", { class: "id" }, ` ${finding.path}:${finding.line}`),
      html("div", {}, finding.message),
      html("div", { class: "soft" }, finding.remedy),
    );
  const withSeverity = (severity) => data.findings.filter((finding) => finding.severity === severity);
  return html(
    "div",
    { class: "narrow" },
    html("h1", {}, data.findings.length ? counted(data.findings.length, "finding") : "No findings"),
    section("Errors", withSeverity("error"), draw),
    section("Warnings", withSeverity("warning"), draw),
  );
}
