"use strict";
// Users' text reaches the page only as text nodes. The one exception is an entry's body, rendered with raw HTML off.

const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 100;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const href = (view, key) => `#/${view}/${encodeURIComponent(key)}`;
const note = (text) => html("p", { class: "soft" }, text);
const tag = (text, style = "") => html("span", { class: `tag ${style}` }, text);
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// A long list, drawn a part at a time, that says how much more there is.
function paged(values, draw, size = PAGE_SIZE, start = 0) {
  const left = values.length - start - size;
  const click = (event) => {
    const rest = paged(values, draw, size, start + size);
    event.target.replaceWith(...rest);
    (rest[0].querySelector("summary, a") ?? rest[0]).focus();
  };
  const more = left > 0 ? [html("button", { class: "more", click }, `Show more (${left.toLocaleString("en")} left)`)] : [];
  return [...values.slice(start, start + size).map((value) => draw(value)), ...more];
}

const section = (title, values, draw, size) =>
  values.length > 0 && [html("h2", {}, title), html("div", { class: "card" }, paged(values, draw, size))];

// A list to choose from, narrowed by typing. It outlives a choice, so that its scroll and filter do too.
function picker(label, values, textOf, draw) {
  const list = html("div", {}, paged(values, draw));
  const input = (event) => {
    const wanted = folded(event.target.value);
    list.replaceChildren(...paged(values.filter((value) => folded(textOf(value)).includes(wanted)), draw));
  };
  const field = html("input", { type: "search", placeholder: label, "aria-label": label, input });
  return html("nav", { class: "card picker", "aria-label": label }, field, list);
}

function entryView(entry, reasons = [], warnings = []) {
  const body = html("div", { class: "body" });
  const toggle = () => {
    if (body.hasChildNodes()) return;
    body.innerHTML = entry.html;
    body.append(html("div", { class: "id" }, entry.place));
  };
  const why = [entry.mark && tag(entry.mark, "warn"), reasons.map((r) => tag(r)), warnings.map((w) => tag(w, "warn"))];
  const summary = html(
    "summary",
    {},
    html("span", { class: "id" }, `${entry.id} ${entry.date}`),
    html("span", { class: "title" }, entry.title),
    why.flat().some(Boolean) && html("div", { class: "why" }, why),
  );
  return html("details", { class: "entry", toggle }, summary, body);
}
