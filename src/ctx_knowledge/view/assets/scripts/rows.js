// One line of a list, for each sort of thing. A row is a link to the thing's own view.

// A task's title may be a whole paragraph.
const LONGEST_TITLE = 170;
const STATES = new Map([
  ["proposed", "ready"],
  ["progress", "in progress"],
]);

function row(href, title, ...details) {
  return html("a", { class: "row", href }, html("span", { class: "title", dir: "auto" }, title), details);
}

const facts = (...parts) => html("small", {}, joined(parts));

function entryRow(entry, ...details) {
  const mark = entry.mark && tag(entry.mark, "warn");
  const labels = [entry.in_inbox && "in the inbox", ...(entry.labels ?? [])];
  return row(entryAddress(entry), entryTitle(entry), facts(entry.id, dayOf(entry), ...labels, mark), details);
}

function pageRow(page, ...details) {
  const trail = [...pagesAbove(page), page].map((each) => html("bdi", {}, each.name));
  return row(pageAddress(page), joined(trail, " / "), details);
}

function fileRow(path, ...details) {
  return row(fileAddress(path), html("span", { class: "path" }, breakable(path)), details);
}

function itemRow(item, ...details) {
  const drawn = row(itemAddress(item), shortTitle(item), facts(item.id, stateTag(item)), details);
  drawn.classList.toggle("closed", isClosed(item));
  return drawn;
}

// The commands call an open task that waits for nothing "proposed".
const stateOf = (item) => STATES.get(item.status) ?? item.status;
const isClosed = (item) => ["done", "skipped", "verified"].includes(item.status);

function holderOf(item) {
  if (item.open) return item.held;
  return item.owner && `by ${item.owner}`;
}

function stateTag(item) {
  if (item.is_goal) return tag(`goal, ${progressOf(item.work).text}`, "goal");
  return tag(stateOf(item), item.status);
}

// A task that was skipped is not left to do, and was not done.
function progressOf(tasks) {
  const done = tasks.filter((task) => task.status === "done").length;
  const total = tasks.filter((task) => task.status !== "skipped").length;
  return { done, total, text: `${figure(done)} of ${figure(total)} done` };
}

// A long title is shortened, and is whole while its row has the pointer or the focus.
function shortTitle(item) {
  const title = inline(item.title);
  const text = title.textContent;
  if (text.length <= LONGEST_TITLE) return title;
  return html(
    "span",
    { title: text },
    html("bdi", { class: "short" }, shortened(text, LONGEST_TITLE)),
    filled(title, { class: "whole" }, []),
  );
}

function reasonRow([number, reasons]) {
  const entry = entries[number];
  const warnings = (entry.warnings ?? []).map((warning) => tag(warning, "warn"));
  return entryRow(
    entry,
    tags(
      reasons.map((reason) => tag(reason)),
      warnings,
    ),
  );
}

// The entries that are anchored to a task or a file. `command` lists those that are left out.
function knownSection(known, none, command) {
  const { found = [], omitted = 0, withheld = 0 } = known ?? {};
  return section(
    "What is known",
    found.length ? box("card", found.map(reasonRow)) : note(none),
    omitted > 0 && note(`And ${figure(omitted)} more. See `, code(command), "."),
    withheld > 0 && note(`${countedEntries(withheld)} withheld as `, link(address("attention"), "stale"), "."),
  );
}

function crumbs(...links) {
  return html("nav", { class: "crumbs", "aria-label": "You are here" }, joined(links.flat(), " / "));
}

// A field that narrows a list. Enter follows the first match, and Down goes into the list.
function filterField(label, list, draw) {
  const input = (event) => refill(list, draw(event.target.value.trim()));
  const keydown = (event) => {
    const first = list.querySelector("a.row");
    if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") first.click();
    else first.focus();
  };
  refill(list, draw(""));
  return html("input", { class: "filter", type: "search", placeholder: label, "aria-label": label, input, keydown });
}

// Tells whether a text has every typed word, in any order.
function filterFor(typed) {
  const words = folded(typed).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}
