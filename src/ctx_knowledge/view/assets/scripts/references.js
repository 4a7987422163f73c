// Ids, numbers and paths in running text, as links to what they name.

const REFERENCE = /\b[LDCGW]-[a-z0-9]+(?:[_.-][a-z0-9]+)*|\b[a-z]{2,8}[- ]#?\d+\b|[\w.@+-]+(?:\/[\w.@+*-]*[\w*])+/gi;

// `own` is the address of what is being shown, which needs no link to itself.
function withReferences(text, own) {
  const nodes = [];
  let position = 0;
  for (const match of text.matchAll(REFERENCE)) {
    const href = addressOfName(match[0]) ?? addressOfPath(match[0]);
    if (!href || href === own) continue;
    nodes.push(text.slice(position, match.index), link(href, match[0]));
    position = match.index + match[0].length;
  }
  return [...nodes, text.slice(position)];
}

// Code that is one path, with or without a line number, is a link as a whole.
function codeWithReferences(text, own) {
  const path = normalPath(text.replace(/:\d+(-\d+)?$/, ""));
  const href = /[./]/.test(text) && path !== "." && addressOfPath(path);
  if (href && href !== own) return link(href, code(text));
  return code(withReferences(text, own));
}

// For text that is not Markdown but may have code in backticks: messages, gists and the names of themes.
function withCode(text, { linked = true } = {}) {
  return text.split(/`([^`]+)`/).map((part, position) => {
    const isCode = position % 2 === 1;
    if (isCode) return linked ? codeWithReferences(part) : code(part);
    return linked ? withReferences(part) : part;
  });
}

// A path that breaks after its slashes, and is a link if the page knows it.
function pathLink(path, line) {
  const shown = [breakable(path), line && `:${line}`];
  const href = addressOfPath(path);
  return html(href ? "a" : "span", { class: "path", href }, shown);
}

function breakable(path) {
  return path.split(/(?<=\/)/).map((part) => [part, html("wbr", {})]);
}
