"""Finding and masking secrets: well-known tokens, private keys, and passwords in URLs.

Only a shape that says what it is counts, so that hashes and ids pass. Hooks import this module, so a pattern is
compiled only once a text shows a sign of it.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

Data = TypeVar("Data")

MASK = "[secret]"
# For a password that is shorter than `MASK`. Masking never lengthens a text, so one that fitted a budget still does.
_SHORT_MASK = "***"


class Secret(NamedTuple):
    """Where one is in a text. `sort` reads as "a GitHub token"."""

    start: int
    end: int
    sort: str


class _Token(NamedTuple):
    """A provider's format: any of the `prefixes`, which have spaces between them, and then the pattern `rest`."""

    sort: str
    prefixes: str
    rest: str


_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=]"
_ASSIGNED = r"""[\\"'` ]{0,4}[=:][\\"'` ]{0,4}"""

# Providers lengthen their tokens, so most lengths are minimums. Where a pattern has a group, only that is secret.
_TOKENS = (
    _Token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{36,}"),
    _Token("a GitHub token", "github_pat_", "[A-Za-z0-9_]{50,}"),
    _Token("a GitLab token", "glpat- gldt- glrt- glptt-", _URL_SAFE + r"{20,}(?:\.[0-9a-z]{2}\.?[0-9a-z]{7})?"),
    _Token("an AWS access key", "AKIA ASIA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Token("an AWS secret key", "secret_access_key SECRET_ACCESS_KEY", _ASSIGNED + "([A-Za-z0-9+/]{40,})"),
    _Token("an Azure storage key", "AccountKey=", "([A-Za-z0-9+/]{86}==)"),
    _Token("a Google API key", "AIza", _URL_SAFE + "{35,}"),
    _Token("a Google OAuth secret", "GOCSPX- ya29.", _URL_SAFE + "{28,}"),
    _Token("an Anthropic API key", "sk-ant-", _URL_SAFE + "{32,}"),
    _Token("an OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", _URL_SAFE + "{32,}"),
    _Token("an API key", "sk- sk-or-v1- gsk_", _ALNUM + "{32,}"),
    _Token("a Hugging Face token", "hf_", _ALNUM + "{34,}"),
    _Token("a Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", _ALNUM + "{24,}"),
    _Token("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", "[0-9][A-Za-z0-9-]{20,}"),
    _Token("a Slack webhook", "hooks.slack.com/services/", "(T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{23,})"),
    _Token("a SendGrid key", "SG.", _URL_SAFE + r"{22}\." + _URL_SAFE + "{43,}"),
    _Token("an npm token", "npm_", _ALNUM + "{36,}"),
    _Token("a PyPI token", "pypi-AgE", _URL_SAFE + "{50,}"),
    _Token("a Docker Hub token", "dckr_pat_", _URL_SAFE + "{27,}"),
    _Token("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", "[a-f0-9]{64}"),
    _Token("a Shopify token", "shpat_ shpss_ shpca_ shppa_", "[a-fA-F0-9]{32}"),
    _Token("a Vault token", "hvs. hvb.", _URL_SAFE + "{24,}"),
    _Token("an age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    _Token("a signed web token", "eyJ", _URL_SAFE + r"{10,500}+\.eyJ" + _URL_SAFE + r"{10,}+\." + _URL_SAFE + "{20,}"),
)

# Every token is part of a word at least this long. Prose has few such words, so only they are searched for prefixes.
_LONG_WORD = b"w" * 20
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./+="
_AS_W_OR_SPACE = bytes(ord("w") if byte in _WORD_BYTES else ord(" ") for byte in range(256))

# Between the lines of a key, also where it is quoted, in a JSON string, or in a diff.
_BREAK = r"(?:[\s>]|\\++[nr]|-(?!-))++"
_KEY_HEADER = r'(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\"]{1,100}'
_PRIVATE_KEY = (
    rf"PRIVATE KEY(?: BLOCK)?-----(?:{_BREAK}{_KEY_HEADER}){{0,3}}(?:{_BREAK})?"
    rf"({_BASE64}{{20,}}+(?:{_BREAK}{_BASE64}{{20,}}+)*+(?:(?:{_BREAK}{_BASE64}++){{1,2}}(?=(?:{_BREAK})?-----END))?)"
)
# What follows the colon is no password if it is a port.
_URL_PASSWORD = r"""://([^\s/:"<>\\]{0,100}+):(?!\d+[?#,;)'`])([^\s/"`\\]{3,200})@(?=[\w\[$<{])"""

_STAND_IN = r"(?i)example|placeholder|redacted|your_?(?:token|key|api|secret)|x{6}|0{12}"
_WORD = r"[A-Z]?[a-z]{0,14}\d{0,2}|[A-Z]{1,15}|\d{1,4}"
_STAND_IN_PASSWORD = (
    r"(?i:(?:(?:my|your|the|some|db|user|api|access|app)[-_]?)*(?:pass(?:word|wd)?|pwd|secret|token|key)(?:[-_]here)?)"
    r"|(?i:change[-_]?me|bar|test|x-oauth-basic|x+|[*.…•]+)"
    r"|[A-Z]+(?:_[A-Z]+)+"  # DB_PASSWORD
    r"|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$env:\w+|%\w+%|%\(\w+\)s"  # A variable of a shell or a template
    r"|[$#]?[<{\[(].*[>}\])]"  # <password>, ${PASSWORD}
)
# A token with no more different characters than this was typed by holding a key down.
_MOST_IN_A_FILLER = 2


def secrets_in(text: str) -> list[Secret]:
    """The secrets in a text, in order. Two that overlap are joined into one."""
    found: list[Secret] = []
    for secret in sorted([*_tokens_in(text), *_private_keys_in(text), *_passwords_in(text)]):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def masked(text: str) -> str:
    """The text with a mask in place of each secret. Mask before cutting, since half a key is no longer found.

    JSON stays JSON: no secret takes in a quotation mark, or half of an escape.
    """
    pieces = []
    position = 0
    for start, end, _ in secrets_in(text):
        pieces.append(text[position:start])
        if end - start < len(MASK):
            pieces.append(_SHORT_MASK)
        else:
            pieces.append(MASK)
        position = end
    return "".join([*pieces, text[position:]])


def masked_data(data: Data) -> Data:
    """Anything that JSON can hold, with every text in it masked."""
    text = json.dumps(data, ensure_ascii=False)
    if not secrets_in(text):
        return data
    copy: Data = json.loads(masked(text))
    return copy


def _tokens_in(text: str) -> Iterator[Secret]:
    long_words = " ".join(_long_words_in(text))
    if not long_words:
        return
    for token in _TOKENS:
        for prefix in token.prefixes.split():
            if prefix in long_words:
                yield from _tokens_starting(prefix, token, text)


def _long_words_in(text: str) -> Iterator[str]:
    """The words that are long enough to hold a token.

    Translating bytes is several times quicker than a pattern, and every page and every reply comes through here.
    """
    shape = text.encode("ascii", errors="replace").translate(_AS_W_OR_SPACE) + b" "
    start = shape.find(_LONG_WORD)
    while start >= 0:
        end = shape.find(b" ", start)
        yield text[start:end]
        start = shape.find(_LONG_WORD, end)


def _tokens_starting(prefix: str, token: _Token, text: str) -> Iterator[Secret]:
    """The tokens in `text` that have this one of the provider's prefixes."""
    start = re.escape(prefix)
    # The prefix opens a word, or follows an escape such as `\n` or `%20`. It comes first so that the search is quick.
    opens_a_word = rf"(?:(?<!{_ALNUM}{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start}))"
    for found in re.finditer(start + opens_a_word + token.rest, text):
        group = found.lastindex or 0
        if not _is_stand_in(found[group].removeprefix(prefix)):
            yield Secret(*found.span(group), sort=token.sort)


def _is_stand_in(value: str) -> bool:
    """Whether what follows a prefix is filler or words, as in `sk-ant-put-the-key-from-the-console-here`."""
    if len(set(value)) <= _MOST_IN_A_FILLER or re.search(_STAND_IN, value):
        return True
    words = re.split("[-_]", value)
    return len(words) > 1 and all(re.fullmatch(_WORD, word) for word in words)


def _private_keys_in(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    for found in re.finditer(_PRIVATE_KEY, text):
        if len(set(found[1])) > _MOST_IN_A_FILLER:
            yield Secret(*found.span(1), sort="a private key")


def _passwords_in(text: str) -> Iterator[Secret]:
    if "@" not in text or "://" not in text:
        return
    for found in re.finditer(_URL_PASSWORD, text):
        user, password = found.groups()
        # One that repeats the user's name, as in `postgres:postgres`, is a default that everybody knows.
        if password != user and not re.fullmatch(_STAND_IN_PASSWORD, password):
            yield Secret(*found.span(2), sort="a password in a URL")
