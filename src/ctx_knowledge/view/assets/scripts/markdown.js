// Markdown as elements. markdown-it only parses; the elements are made here, so raw HTML stays text.

const parser = markdownit({ html: false, linkify: true });
// Otherwise `README.md` and `main.rs` would be taken for web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// Every link is parsed, and `linkFor` decides which may lead anywhere.
parser.validateLink = () => true;

const WEB_OR_MAIL = /^(https?:\/\/|mailto:)/i;
const FRONT_MATTER = /^\ufeff?---\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)/s;
const HEADING_TOKENS = 3;

// `source` has the `path` of the file that the text is in, and the `own` address of what it is part of.
function markdown(text, source) {
  return box("prose", nodesOf(parser.parse(text, {}), source));
}

// An entry without its heading, which is shown apart. A record's front matter comes first, as it is written.
function entryBody(entry) {
  const [front = "", settings] = entry.text.match(FRONT_MATTER) ?? [];
  let tokens = parser.parse(entry.text.slice(front.length), {});
  if (tokens[0]?.type === "heading_open") tokens = tokens.slice(HEADING_TOKENS);
  if (!tokens.length && !settings) return note("This entry has only its title.");
  const source = { path: linkBaseOf(entry), own: entryAddress(entry) };
  return box("prose", settings && codeBlock(settings), nodesOf(tokens, source));
}

const codeBlock = (text) => html("pre", { class: "scrolls", tabindex: 0 }, code(text));

// One line of Markdown. Without a `source` it has no links, so that it can stand inside one.
function inline(text, source = { inLink: true }) {
  return html("bdi", {}, nodesOf(parser.parseInline(text, {}), source));
}

const plainText = (text) => inline(text).textContent;

// An entry's `title` has lost its escapes, so it is the heading that is read, unless that says something else.
function entryTitle(entry, source) {
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const written = entry.text.match(/^[ #]*(?:\\?\[\d{4}-[^\]]*\] *)?(.*)/)[1];
  if (letters(written) === letters(entry.title)) return inline(written, source);
  return html("bdi", {}, withCode(entry.title, { linked: false }));
}

function nodesOf(tokens, source) {
  const open = [document.createDocumentFragment()];
  let linkDepth = 0;
  for (const token of tokens) {
    if (token.type === "link_open") linkDepth += 1;
    if (token.type === "link_close") linkDepth -= 1;
    if (token.hidden) continue; // The paragraphs of a tight list.
    if (token.nesting === 1) {
      open.push(elementFor(token, source));
    } else if (token.nesting === -1) {
      const closed = open.pop();
      open.at(-1).append(token.tag === "table" ? sideways(closed) : closed);
    } else {
      filled(open.at(-1), {}, [leafFor(token, { ...source, inLink: source.inLink || linkDepth > 0 })]);
    }
  }
  return open[0];
}

function sideways(table) {
  return html("div", { class: "scrolls", tabindex: 0 }, table);
}

function elementFor(token, source) {
  switch (token.type) {
    case "link_open":
      return linkFor(token.attrGet("href"), source);
    case "heading_open":
      return html("h3", { dir: "auto" });
    case "ordered_list_open":
      return html("ol", { start: token.attrGet("start"), dir: "auto" });
    case "th_open":
    case "td_open":
      return html(token.tag, { style: token.attrGet("style"), dir: "auto" });
    default:
      return html(token.tag, { dir: token.block && token.tag !== "li" && "auto" });
  }
}

function leafFor(token, source) {
  switch (token.type) {
    case "inline":
      return nodesOf(token.children, source);
    case "code_inline":
      return source.inLink ? code(token.content) : codeWithReferences(token.content, source.own);
    case "fence":
    case "code_block":
      return codeBlock(token.content);
    case "image":
      return imageFor(token, source);
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return html(token.tag, {});
    default:
      return source.inLink ? token.content : withReferences(token.content, source.own);
  }
}

// A link leads to the web, to mail, or to something on this page. Any other is text that says where it would lead.
function linkFor(destination, source) {
  if (source.inLink) return html("span", {});
  if (WEB_OR_MAIL.test(destination)) return html("a", { href: destination, rel: "noreferrer", target: "_blank" });
  const href = addressOfLink(destination, source.path);
  if (href) return html("a", { href });
  return html("span", { class: "unlinked", title: `${decoded(destination)} is not on this page` });
}

// The page fetches nothing, so an image is its description.
function imageFor(token, source) {
  const destination = token.attrGet("src");
  const description = plainText(token.content) || nameOf(decoded(destination));
  return filled(linkFor(destination, source), { "data-image": "" }, [description]);
}
