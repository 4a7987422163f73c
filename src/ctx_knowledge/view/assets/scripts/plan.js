// A digest's plan while it is reviewed: the draft as it came, and a list of edits that is replayed over it.
//
// An entry's place is the key of a theme, and `STAGED` for none. Nothing here touches the document.

const STAGED = "";

// What each sort of edit does to a draft.
const EDITS = {
  move(draft, { ids, to }) {
    for (const id of ids) {
      // Putting it in again makes it the latest, so that it is shown at the top of its column.
      draft.moves.delete(id);
      draft.moves.set(id, to);
    }
  },
  add(draft, { key, name }) {
    draft.themes.set(key, { key, name, parent: STAGED, gist: "", old_gist: "", count: 0, new: true, added: true });
  },
  rename(draft, { key, name }) {
    Object.assign(draft.themes.get(key), { name, renamed: true, needs_name: false });
  },
  gist(draft, { key, gist }) {
    draft.themes.get(key).gist = gist;
  },
  merge(draft, { from, into }) {
    const [source, target] = [draft.themes.get(from), draft.themes.get(into)];
    EDITS.move(draft, { ids: arrivalsAt(draft, from).map((entry) => entry.id), to: into });
    if (!source.new) return;
    draft.themes.delete(from);
    const both = joined([target.gist, source.gist], "; ").join("");
    if (target.new && !source.needs_name && both.length <= data.review.longest_gist) target.gist = both;
  },
};

function draftOf(plan, edits) {
  const themes = new Map(plan.themes.map((theme) => [theme.key, { ...theme }]));
  const draft = { plan, themes, moves: new Map() };
  for (const edit of edits) EDITS[edit.sort](draft, edit);
  return draft;
}

const placeIn = (draft, entry) => draft.moves.get(entry.id) ?? entry.theme;
const isMoving = (draft, entry) => placeIn(draft, entry) !== entry.home;
const isWithin = (key, outer) => outer === STAGED || key === outer || key.startsWith(`${outer}/`);
const hasThemes = (draft, key) => [...draft.themes.values()].some((theme) => theme.parent === key);
// The draft left it where it is, since its heading may not be where an entry begins or ends.
const isHeld = (entry) => entry.doubts.length > 0 && entry.theme === entry.home;

function arrivalsAt(draft, key) {
  return draft.plan.entries.filter((entry) => isMoving(draft, entry) && placeIn(draft, entry) === key);
}

// The entries at each place, with those that were last moved there first.
function entriesByPlace(draft) {
  const latest = new Map([...draft.moves.keys()].map((id, turn) => [id, turn + 1]));
  const byPlace = new Map();
  for (const entry of draft.plan.entries.toSorted((a, b) => (latest.get(b.id) ?? 0) - (latest.get(a.id) ?? 0))) {
    append(byPlace, placeIn(draft, entry), entry);
  }
  return byPlace;
}

// A plan moves entries down only, so that a stale one cannot undo someone else's fold.
function canMove(entry, to) {
  return !isHeld(entry) && isWithin(to, entry.home);
}

// Why a theme cannot have a name, or nothing if it can.
function nameFault(draft, name, { key, parent }) {
  if (!name) return "A theme needs a name.";
  if (` ${name} `.includes(" — ")) return "A name cannot hold “ — ”, which would end it. Use a colon or a comma.";
  const isTwin = (other) =>
    other.key !== key && other.parent === parent && other.name.toLowerCase() === name.toLowerCase();
  if ([...draft.themes.values()].some(isTwin))
    return `There is a theme called “${name}” already. To join the two, use Merge.`;
  return "";
}

// A theme that was named here leaves its slug to the mover, unless other themes refer to it by that.
function slugOf(draft, theme) {
  const isNamedHere = theme.added || (theme.renamed && !hasThemes(draft, theme.key));
  return isNamedHere ? null : nameOf(theme.key);
}

// The themes that will exist, in the order in which they will be listed. A new one that gets nothing is not made.
function resultingThemes(draft) {
  const used = [...new Set(draft.plan.entries.map((entry) => placeIn(draft, entry)))];
  const themes = [...draft.themes.values()].filter(
    (theme) => !theme.new || used.some((key) => isWithin(key, theme.key)),
  );
  // Those with slugs go first, so that a slug which the mover makes cannot take one of theirs.
  return [...themes.filter((theme) => slugOf(draft, theme)), ...themes.filter((theme) => !slugOf(draft, theme))];
}

function assignmentsOf(draft) {
  const arrivals = new Map();
  for (const entry of draft.plan.entries) {
    if (isMoving(draft, entry)) append(arrivals, placeIn(draft, entry), pickOf(draft, entry));
  }
  const hasNewGist = (theme) => theme.gist !== "" && theme.gist !== theme.old_gist;
  const changing = resultingThemes(draft).filter((theme) => theme.new || hasNewGist(theme) || arrivals.has(theme.key));
  return changing.map((theme) => ({
    theme: theme.name,
    slug: slugOf(draft, theme),
    parent: theme.parent,
    gist: hasNewGist(theme) ? theme.gist : null,
    entries: arrivals.get(theme.key) ?? [],
  }));
}

// The title is for a reader. The mover goes by the id.
function pickOf(draft, entry) {
  const pick = { id: entry.id, title: entry.title };
  if (entry.tail) pick.tail = true;
  if (isDoubtful(draft, entry)) Object.assign(pick, { uncertain: true, alternatives: entry.alternatives });
  return pick;
}

// A person who has moved an entry has settled the doubt.
function isDoubtful(draft, entry) {
  return entry.uncertain && !draft.moves.has(entry.id);
}

// The file to save. Its name follows from its text, so that the command cannot pick up an earlier download.
function savedPlan(drafts) {
  const plans = drafts.map((draft) => ({
    kind: draft.plan.kind,
    path: draft.plan.drafted_for,
    assignments: assignmentsOf(draft),
  }));
  const text = `${JSON.stringify({ plans }, null, 2)}\n`;
  return { text, name: `plan-${checksumOf(text)}.json` };
}

// FNV-1a.
function checksumOf(text) {
  let hash = 0x811c9dc5;
  for (let position = 0; position < text.length; position++)
    hash = Math.imul(hash ^ text.charCodeAt(position), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

// The mover measured the draft as it came. What the edits add to that is reckoned here, to within a few bytes.
function sizeAfter(draft) {
  return draft.plan.size_after + variableSize(draft) - variableSize(draftOf(draft.plan, []));
}

function variableSize(draft) {
  const staged = draft.plan.entries.filter((entry) => placeIn(draft, entry) === STAGED);
  const listed = resultingThemes(draft).filter((theme) => theme.parent === STAGED);
  const bullets = listed.map(({ name, gist }) => `- ${name} — ${gist} → [${name}](${draft.plan.kind}s/${name}.md)\n`);
  return sum(staged.map((entry) => entry.size)) + new TextEncoder().encode(bullets.join("")).length;
}

// The edits to all the plans of one review. They are kept in the browser, under a key that is this draft's alone.
class Edits {
  constructor(review) {
    this.key = `review ${review.key}`;
    this.plans = review.plans;
    const { done = [], undone = [] } = recall(this.key) ?? {};
    this.done = done;
    this.undone = undone;
    this.update();
  }

  // `edit.plan` is the number of the plan that it is to.
  make(edit) {
    this.done.push(edit);
    this.undone = [];
    this.update();
  }

  undo() {
    return this.shift(this.done, this.undone);
  }

  redo() {
    return this.shift(this.undone, this.done);
  }

  // Returns the edit that went from one list to the other, if there was one.
  shift(from, to) {
    const edit = from.pop();
    if (edit) to.push(edit);
    this.update();
    return edit;
  }

  update() {
    this.drafts = this.plans.map((plan, number) =>
      draftOf(
        plan,
        this.done.filter((edit) => edit.plan === number),
      ),
    );
    this.areKept = remember(this.key, { done: this.done, undone: this.undone });
  }
}
