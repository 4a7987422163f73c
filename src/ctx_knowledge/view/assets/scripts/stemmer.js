// Snowball's English stemmer, for the words of a search. The entries' words were stemmed by the index.
// A test holds this to the stemmer that Python uses. The algorithm is described at snowballstem.org.

const IRREGULAR = new Map(
  Object.entries({
    skis: "ski",
    skies: "sky",
    idly: "idl",
    gently: "gentl",
    ugly: "ugli",
    early: "earli",
    only: "onli",
    singly: "singl",
    sky: "sky",
    news: "news",
    howe: "howe",
    atlas: "atlas",
    cosmos: "cosmos",
    bias: "bias",
    andes: "andes",
  }),
);
// The first region of a word starts after one of these, or else after its first vowel and consonant.
const WHOLE_BEGINNING = /^(arsen|commun|emerg|gener|inter|later|organ|past|univers)/;
const SHORT_SYLLABLE = /([^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/;
const VOWEL = /[aeiouy]/;

// Each ending with what replaces it. In a step only the longest that a word has is tried.
const STEP_2 = {
  tional: "tion",
  enci: "ence",
  anci: "ance",
  abli: "able",
  entli: "ent",
  izer: "ize",
  ization: "ize",
  ational: "ate",
  ation: "ate",
  ator: "ate",
  alism: "al",
  aliti: "al",
  alli: "al",
  fulness: "ful",
  ousli: "ous",
  ousness: "ous",
  iveness: "ive",
  iviti: "ive",
  biliti: "ble",
  bli: "ble",
  ogist: "og",
  ogi: "og",
  fulli: "ful",
  lessli: "less",
  li: "",
};
const STEP_3 = {
  tional: "tion",
  ational: "ate",
  alize: "al",
  icate: "ic",
  iciti: "ic",
  ical: "ic",
  ful: "",
  ness: "",
  ative: "",
};
const STEP_4 = Object.fromEntries(
  "al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion"
    .split(" ")
    .map((ending) => [ending, ""]),
);
// These endings go only after certain letters.
const MUST_FOLLOW = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };

function stem(original) {
  if (IRREGULAR.has(original)) return IRREGULAR.get(original);
  if (original.length < 3) return original;
  // A `y` that is a consonant is a capital meanwhile.
  let word = original.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const first = word.match(WHOLE_BEGINNING)?.[0].length ?? regionAfter(word, 0);
  const second = regionAfter(word, first);
  word = withoutPlural(word);
  word = withoutTense(word, first);
  word = word.replace(/(?<=.[^aeiouy])[yY]$/, "i");
  word = withEndingReplaced(word, STEP_2, first);
  word = withEndingReplaced(word, STEP_3, word.endsWith("ative") ? second : first);
  word = withEndingReplaced(word, STEP_4, second);
  return withoutLastLetter(word, first, second).replaceAll("Y", "y");
}

function regionAfter(word, start) {
  const found = word.slice(start).search(/[aeiouy][^aeiouy]/);
  return found < 0 ? word.length : start + found + 2;
}

function withoutPlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/..ie[ds]$/.test(word)) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, -1);
  if (/[aeiouy].*[^us]s$/.test(word)) return word.slice(0, -1);
  return word;
}

function withoutTense(word, first) {
  const [, base, ending] = word.match(/^(.*?)(eedly|eed|edly|ed|ingly|ing|)$/);
  if (ending.startsWith("eed")) {
    const stays = base.length < first || /^(proc|exc|succ)$/.test(base);
    return stays ? word : `${base}ee`;
  }
  if (!ending || /^(inn|out|cann|herr|earr|even)ing$/.test(word)) return word;
  if (/^[^aeiouy]ying$/.test(word)) return `${word[0]}ie`;
  if (!VOWEL.test(base)) return word;
  if (/(at|bl|iz)$/.test(base)) return `${base}e`;
  if (/^[aeo]([bdfgmnprt])\1$/.test(base)) return base;
  if (/([bdfgmnprt])\1$/.test(base)) return base.slice(0, -1);
  if (base.length === first && SHORT_SYLLABLE.test(base)) return `${base}e`;
  return base;
}

function withEndingReplaced(word, replacements, region) {
  const endings = Object.keys(replacements).filter((ending) => word.endsWith(ending));
  if (!endings.length) return word;
  const [ending] = endings.sort((a, b) => b.length - a.length);
  const base = word.slice(0, -ending.length);
  if (base.length < region || MUST_FOLLOW[ending]?.test(base) === false) return word;
  return base + replacements[ending];
}

function withoutLastLetter(word, first, second) {
  const base = word.slice(0, -1);
  if (word.endsWith("ll") && base.length >= second) return base;
  if (!word.endsWith("e")) return word;
  const goes = base.length >= second || (base.length >= first && !SHORT_SYLLABLE.test(base));
  return goes ? base : word;
}
