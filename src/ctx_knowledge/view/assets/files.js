// A file's neighbours, layer by layer.

const graph = data.graph;
// For each layer: its heading, and the reason on an edge that leaves the file and on one that arrives.
const LAYERS = {
  observed_coverage: ["Observed in test runs", (n) => `reached by ${counted(n, "test")} here`, (n) => `${counted(n, "test")} there reached this`],
  declared_crosscutting: ["Declared by a test", () => "in this test's scope", () => "its scope covers this"],
  declared_surface: ["Declared as a task's surface", (n) => `together in ${counted(n, "task")}`],
  declared_scope: ["Declared as a task's scope", (n) => `together in ${counted(n, "task")}`],
  declared_anchor: ["Declared by an entry's anchors", (n) => `together in ${counted(n, "entry", "entries")}`],
  git_cochange: ["Changed together in git", (n) => counted(n, "commit")],
  inferred_import: ["Inferred from imports", () => "imported here", () => "imports this"],
  inferred_twin: ["Inferred from names", () => "what this is named for", () => "named for this"],
};
const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
let filePicker;

function filesView(path) {
  if (!graph.files.length) return [html("h1", {}, "The files are unknown"), graph.notes.map(note)];
  const link = ([other]) => html("a", { class: "row", href: href("files", other) }, other);
  filePicker ??= picker("Filter files", graph.files, ([other]) => other, link);
  path ||= (graph.files[graph.known[0]?.[0]] ?? graph.files.find(([, kind]) => kind === "code") ?? graph.files[0])[0];
  const number = graph.files.findIndex(([other]) => other === path);
  const inside = graph.files.filter(([other]) => other.startsWith(`${path}/`));
  const unknown = section("In this folder", inside, link) || note("Not in the graph: unknown, not unrelated. Run: ctx graph build");
  const middle = html("div", {}, html("h1", {}, path), number < 0 ? unknown : neighboursView(number));
  const known = graph.known.filter(([file]) => file === number);
  const work = items.filter((item) => item.surface.includes(path));
  return panes(filePicker, href("files", path), middle, [
    section("What is known", known, ([, entry, sort]) => entryView(data.entries[entry], [sort])),
    section("Work on it", work, (item) => html("a", { class: "row", href: href("work", item.id) }, `${item.id} ${item.title}`)),
  ]);
}

function neighboursView(number) {
  const [path, kind] = graph.files[number];
  const row = ([other, reason]) =>
    html(
      "div",
      { class: "row" },
      html("a", { href: href("files", graph.files[other][0]) }, graph.files[other][0]),
      html("span", { class: "soft" }, reason && ` · ${reason} `),
      graph.stale.includes(other) && tag("stale", "warn"),
    );
  const layers = Object.entries(LAYERS).map(([layer, [title, leaving, arriving = leaving]]) => {
    const edges = (graph.edges[layer] ?? []).filter(([a, b]) => a === number || b === number).sort((a, b) => b[2] - a[2]);
    return section(title, edges.map(([a, b, count]) => (a === number ? [b, leaving(count)] : [a, arriving(count)])), row, 10);
  });
  const beside = graph.files.flatMap(([other], n) => (n !== number && folderOf(other) === folderOf(path) ? [[n, ""]] : []));
  return [
    note([kind, graph.stale.includes(number) && "changed since the graph was built", ...graph.notes].filter(Boolean).join(" · ")),
    layers,
    section("In the same folder", beside, row, 10),
    html("br", {}),
    note("These are the established relations. ctx graph read also weighs one-off and very large commits and claims."),
  ];
}
