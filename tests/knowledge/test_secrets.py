"""Secrets are refused on the way in, found by `validate`, and masked on the way out.

Every key here is made up as the tests run, so that no scanner finds one in this file.
"""

import json
import random
import re
import shlex
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctx_knowledge
from ctx_knowledge.mcp.tools import RESOURCES, call_tool, read_resource
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.secrets import masked, masked_data, secrets_in
from tests.support import PARTS, A, B, commit, page, plan, read, write

ALNUM = string.ascii_letters + string.digits


def noise(length, alphabet=ALNUM):
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_block(lines, between="\n", label="RSA PRIVATE"):
    return between.join([f"-----BEGIN {label} KEY-----", *lines, f"-----END {label} KEY-----"])


TOKEN = "ghp_" + noise(36)
OTHER = "npm_" + noise(37)
PASSWORD = noise(14)
URL = f"postgres://ferry:{PASSWORD}@db.invalid/tickets"
KEY_LINES = [noise(64), noise(65)[1:] + "+/", noise(66), noise(11) + "="]
KEY = key_block(KEY_LINES)
TOKENS = [
    ("a GitHub token", TOKEN),
    ("a GitHub token", f"github_pat_{noise(22)}_{noise(59)}"),
    ("a GitLab token", f"glpat-{noise(9)}_{noise(10)}"),
    ("a GitLab token", f"glpat-{noise(30)}.01.{noise(7, '0123456789abc')}"),
    ("an AWS access key", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
    ("a Google API key", f"AIza{noise(17)}-{noise(18)}"),
    ("a Google OAuth secret", "GOCSPX-" + noise(28)),
    ("an Anthropic API key", f"sk-ant-api03-{noise(40)}_{noise(52)}AA"),
    ("an OpenAI API key", f"sk-proj-{noise(74)}-{noise(80)}"),
    ("an API key", "sk-" + noise(48)),
    ("a Hugging Face token", "hf_" + noise(34, string.ascii_letters)),
    ("a Stripe key", "sk_live_" + noise(24)),
    ("a Slack token", f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}"),
    ("a SendGrid key", f"SG.{noise(22)}.{noise(43)}"),
    ("an npm token", OTHER),
    ("a PyPI token", "pypi-AgE" + noise(120)),
    ("a Docker Hub token", "dckr_pat_" + noise(27)),
    ("a DigitalOcean token", "dop_v1_" + noise(64, "0123456789abcdef")),
    ("a Shopify token", "shpat_" + noise(32, "0123456789abcdef")),
    ("a Vault token", "hvs." + noise(90)),
    ("an age key", "AGE-SECRET-KEY-1" + noise(58, string.ascii_uppercase)),
    ("a signed web token", f"eyJ{noise(33)}.eyJ{noise(70)}.{noise(43)}"),
]


@pytest.mark.parametrize(("sort", "token"), TOKENS, ids=[sort for sort, _ in TOKENS])
@pytest.mark.parametrize(
    "around", ["{}", "Use `{}`.", "KEY={}\r\n", '"a\\n{}"', "密钥{}です", "Bearer%20{}&x", "**{}**"]
)
def test_a_token_is_found_and_masked_whole(sort, token, around):
    text = around.format(token)
    assert [(text[start:end], found) for start, end, found in secrets_in(text)] == [(token, sort)]
    assert masked(text) == around.format("[secret]")


@pytest.mark.parametrize(
    ("around", "value", "mask"),
    [
        ("postgres://ferry:{}@db.invalid/tickets", PASSWORD, "[secret]"),
        ("redis://:{}@10.0.0.1:6379", "hunter2", "***"),
        ("<https://me:{}@host.invalid>", "p@ss#w0rd%21", "[secret]"),
        ("https://x-access-token:{}@host.invalid", TOKEN, "[secret]"),
        ('aws_secret_access_key = "{}"', noise(39) + "/", "[secret]"),
        ("AccountName=a;AccountKey={};", noise(86) + "==", "[secret]"),
        ("https://hooks.slack.com/services/{}", f"T0{noise(8).upper()}/B0{noise(9).upper()}/{noise(24)}", "[secret]"),
    ],
    ids=lambda value: value[:12],
)
def test_what_a_secret_is_for_stays_readable(around, value, mask):
    assert masked(around.format(value)) == around.format(mask)


@pytest.mark.parametrize("between", ["\n", "\r\n", "\n    ", "\n> ", " ", "\\n"])
@pytest.mark.parametrize("headers", [[], ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B2C3D", ""]])
def test_all_of_a_private_key_is_masked(between, headers):
    if between == " ":
        headers = []
    assert masked(key_block(headers + KEY_LINES, between)) == key_block([*headers, "[secret]"], between)


def test_a_key_that_was_cut_short_does_not_take_the_text_after_it():
    begun = KEY[: KEY.index(KEY_LINES[2])]
    assert masked(f"{begun}\nRotate it yearly.") == KEY.split("\n")[0] + "\n[secret]\n\nRotate it yearly."


@pytest.mark.parametrize(
    "text",
    [
        noise(40, "0123456789abcdef"),
        "sha256:" + noise(64, "0123456789abcdef"),
        f"integrity sha512-{noise(86)}==",
        "550e8400-e29b-41d4-a716-446655440000 L-7dwpvrdg",
        "Set GITHUB_TOKEN, AWS_SECRET_ACCESS_KEY=$AWS_SECRET_ACCESS_KEY and npm_config_registry_for_this_scope",
        "Tokens start with ghp_, sk-ant- or AKIA",
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        "AKIA" + "IOSFODNN7" + "EXAMPLE",
        "sk-ant-api03-put-the-key-from-the-console-right-here",
        "sk-proj-YOUR_OWN_KEY_FROM_THE_DASHBOARD_GOES_HERE",
        "task-" + noise(40, "0123456789abcdef"),
        "pk_live_" + noise(24),
        "ssh-ed25519 " + noise(68),
        key_block(KEY_LINES, label="PUBLIC"),
        key_block(["..."]),
        KEY.split("\n")[0] + " opens such a file",
        "git@host.invalid:team/repo.git ssh://git@host.invalid:22/repo",
        "http://localhost:3000/@vite/client http://localhost:8080?to=me@host.invalid",
        *(
            f"postgres://postgres:{stand_in}@localhost/db"
            for stand_in in ("password", "postgres", "<password>", "${DB_PASS}", "$PGPASSWORD", "****", "DB_PASSWORD")
        ),
    ],
    ids=lambda text: text[:24],
)
def test_hashes_ids_names_and_placeholders_pass(text):
    assert secrets_in(text) == []


def test_no_real_file_gives_a_false_alarm(real):
    files = [path for path in real.rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if secrets_in(path.read_text(encoding="utf-8", errors="replace"))] == []


@pytest.mark.parametrize(
    "piece", ["eyJ", "eyJa-", "-eyJaaaaaaaaaaa.", "sk-", "SG.", "://a:b", "://a:", "PRIVATE KEY----- ", "ghp_", "- "]
)
def test_a_long_text_of_near_misses_is_scanned_in_one_go(piece):
    assert secrets_in("@ PRIVATE KEY-----. " + piece * 50_000) == []


@given(st.lists(st.sampled_from([TOKEN, URL, KEY, "a://b:cde@f", '"', "\\", "\n", " ", "é", "@", "://"])))
def test_masking_keeps_json_whole_and_never_lengthens(pieces):
    text = " ".join(pieces)
    assert masked_data({"text": text}) == {"text": masked(text)}
    assert masked(masked(text)) == masked(text)
    assert len(masked(text)) <= len(text)


STORING = [
    "learning add {} -c C -l L -a A",
    "learning add T -c C -l {} -a A",
    "learning add T -c C -l L -a A --branch {}",
    "learning add 'rig — {}' -s Themes",
    "decision add T -c C -r {} --consequence Q",
    "convention add {} -s Ropes",
    "discovery add {} --from W-1 --tags deck",
    "edit Bilge --lesson {}",
    "edit Bilge --title {}",
    "anchor Bilge --surface {}",
    "stale Bilge --reason {}",
    "remove Bilge --reason {}",
    "dismiss Empty empty-entry --reason {}",
    "import log.md --kind learning --apply",
    "theme gist deck {}",
    "theme rename deck {} --slug fore",
    "disclosure apply LEARNINGS.md --plan plan.json",
    "task add {}",
    "task add T --accept {}",
    "task add T -c {}",
    "task set W-1 --title {}",
    "task complete W-1 --evidence {}",
    "task note W-1 {}",
    "task skip W-1 --reason {}",
    "goal add {}",
    "distill G-1 --null --reason {}",
]


@pytest.mark.parametrize("line", STORING)
def test_text_with_a_secret_is_stored_only_when_that_is_allowed(ctx, root, line):
    write(root, page(A, B, "## [2026-02-03] Empty\n"))
    write(".context/TASKS.md", "- [ ] Paint #id:W-1\n- [ ] Refit #id:G-1\n- [x] Scrape #id:W-2\n  - Goal: G-1\n")
    write("log.md", f"# Log\n\n## One\n\nFirst.\n\n## Two\n\nUse {TOKEN}.\n")
    write("plan.json", json.dumps({"assignments": [{"theme": "hull", "gist": TOKEN, "entries": ["Bilge"]}]}))
    ctx.fold(plan(deck=["Anchor"]))
    command = shlex.split(line.format(TOKEN))

    refusal = ctx.refuses(*command)
    assert "secret: " in refusal and "a GitHub token" in refusal and "--allow-secret" in refusal
    assert_no_secret(refusal)

    allowed = ctx(*command, "--allow-secret")
    assert_no_secret(allowed.out + allowed.err)
    assert any(TOKEN in read(path) for path in Path(".context").rglob("*.md"))


@pytest.mark.parametrize(
    "line", ["task add T --id W-{}", "task set W-1 --id W-{}", "task start W-1 --as {}", "next --claim --as {}"]
)
def test_no_id_or_owner_can_be_a_secret(ctx, root, line):
    write(".context/TASKS.md", "- [ ] Paint #id:W-1\n")
    refusal = ctx.refuses(*line.format(TOKEN).split())
    assert "secret: " in refusal
    assert_no_secret(refusal)


def test_the_api_and_mcp_refuse_a_secret_too(root):
    parts = {"context": "C", "lesson": URL, "application": "A"}
    with pytest.raises(CtxError, match=r"the lesson holds what looks like a password in a URL.*`allow_secret`"):
        ctx_knowledge.add("learning", "T", **parts)
    with pytest.raises(CtxError, match="the ctx command --allow-secret"):
        call_tool(root.parent, "ctx_add", {"type": "learning", "content": "T", **parts})
    ctx_knowledge.add("learning", "T", allow_secret=True, **parts)
    assert URL in read(root)


def test_an_entry_that_has_a_secret_can_be_edited_and_named_by_it(ctx, root):
    write(root, page(f"## [2026-02-01] Use {TOKEN}\n\nAnd {URL}.\n"))
    ctx("edit", f"Use {TOKEN}", "--body", f"Still {URL}.")
    ctx.refuses("edit", f"Use {TOKEN}", "--body", OTHER)
    ctx("edit", f"Use {TOKEN}", "--title", "Use the vault", "--body", "It has both.")
    assert ctx.codes() == []


def assert_no_secret(text):
    """Not even a piece of one, in any letter case."""
    for secret in (TOKEN[4:], PASSWORD, *KEY_LINES):
        pieces = [secret[start : start + 7].lower() for start in range(len(secret) - 6)]
        assert not re.search("|".join(map(re.escape, pieces)), text.lower()), text


@pytest.fixture
def leaky(ctx, repo, root):
    """Secrets in every file, and at every distance from the start of a title, so that each cut falls inside one."""
    ctx("init")
    write("pump.py", "")
    write(root, page(A))
    commit()
    entries = []
    tasks = []
    for number, length in enumerate(range(0, 170, 17)):
        title = f"Pump {'o' * length} {TOKEN}"
        body = f"**Lesson**: The pump {'ab ' * (length // 2)}needs {URL} and {TOKEN}.\n\n```\n{KEY}\n```"
        entries.append(f"## [2026-03-{number + 10}] {title}\n\n{body}\n\n- Surface: `pump.py`\n")
        tasks.append(f"- [ ] {title} #id:W-{number}\n  - Surface: `pump.py`\n  - Accept: {URL}\n")
    write(root, page(*entries, f"{A}\n{KEY}\n"))
    notes = "".join(f"  {line}\n" for line in KEY.splitlines())
    write(".context/TASKS.md", f"# Tasks\n\n## Now\n\n{KEY}\n\n{tasks[0]}{notes}{''.join(tasks[1:])}")
    write(".context/CONSTITUTION.md", f"# Constitution\n\n{KEY}\n\n- Deploy with {URL}\n")
    write(".context/CONVENTIONS.md", f"# Conventions\n\n## Pumps\n\n- Use {TOKEN}\n")


VOLUNTEERING = [
    *("agent", "agent --query pump", "agent --path pump.py --budget 900", "packet W-0 --cone", "packet W-3"),
    *("search pump", "search needs", "list", "task list", "next", "graph read pump.py", "status --verbose"),
    *("validate", "validate --against HEAD", "triage", "drift", "diff", "digest", "index .context/LEARNINGS.md"),
    *("disclosure inspect LEARNINGS.md", "learning add Pump -c 'The pump' -l Needs -a 'Pump it'"),
]


def test_nothing_that_ctx_volunteers_shows_any_part_of_a_secret(ctx, leaky):
    said = ""
    for line in VOLUNTEERING:
        for form in ([], ["--json"]):
            result = ctx(*shlex.split(line), *form, status=None)
            assert result.out, (line, result.err)
            assert_no_secret(result.out + result.err)
            said += result.out
    assert "postgres://ferry:[secret]@db.invalid" in said


def test_hooks_tools_resources_the_api_and_the_page_show_none(ctx, leaky, here):
    payload = {"cwd": str(here), "prompt": "Fix the pump, W-0", "tool_input": {"file_path": str(here / "pump.py")}}
    hooks = ("session-start", "subagent-start", "prompt", "read", "post-edit")
    texts = [ctx("hook", name, stdin={**payload, "session_id": name}).out for name in hooks]
    context = here / ".context"
    texts += [read_resource(context, name) for name in RESOURCES]
    texts += [call_tool(context, name, {}) for name in ("ctx_brief", "ctx_status", "ctx_drift")]
    texts += [call_tool(context, "ctx_search", {"query": "pump"}), call_tool(context, "ctx_packet", {"id": "W-0"})]
    results = [ctx_knowledge.search("pump"), ctx_knowledge.packet("W-0"), ctx_knowledge.validate()]
    texts += [json.dumps(result) for result in results]
    ctx("view", "--out", "page.html")
    assert_no_secret("\n".join([*texts, read("page.html")]))
    assert all("[secret]" in text for text in (texts[0], read("page.html")))


def test_a_digest_copies_no_secret_into_a_plan_or_gist_and_moves_the_entries_whole(ctx, leaky, root):
    before = sorted(entry["text"].strip() for entry in ctx_knowledge.parse(read(root))["staging"])
    ctx("digest", root, "--all", "--out", "plan.yaml")
    assert_no_secret(read("plan.yaml"))
    ctx("disclosure", "apply", root, "--plan", "plan.yaml")
    assert_no_secret(read(root))
    folded = "".join(map(read, Path(".context/learnings").rglob("*.md")))
    assert all(text in folded for text in before)


def test_show_and_parse_are_exact(ctx, root):
    entry = f"## [2026-02-01] Deploy\n\nUse {TOKEN}.\n"
    write(root, page(entry))
    assert ctx("show", "Deploy").out == entry
    assert ctx.json("show", "Deploy")["text"] == entry
    assert call_tool(root.parent, "ctx_show", {"id": "Deploy"}) == entry
    assert ctx_knowledge.parse(read(root))["staging"][0]["text"] == entry


def secrets_found(ctx, *arguments):
    findings = [finding for finding in ctx.findings(*arguments) if finding["code"] == "secret"]
    return [(Path(finding["path"]).name, finding["line"], finding["severity"]) for finding in findings]


def test_a_secret_is_a_warning_and_an_error_where_it_is_new(ctx, repo, root):
    write(root, page(A.replace("Rinse", TOKEN), B))
    write(".context/CONSTITUTION.md", f"{KEY}\n")
    commit()
    ctx.fold(plan(deck=["Anchor"]))
    write(".context/CONSTITUTION.md", f"{KEY}\n".replace("\n", "\r\n"))
    ctx("validate", "--against", "HEAD")

    write(".context/TASKS.md", f"# Tasks\n\n- [ ] Use {OTHER}\n")
    old = [("deck.md", 5, "warning"), ("CONSTITUTION.md", 2, "warning")]
    assert secrets_found(ctx) == [old[0], ("TASKS.md", 3, "warning"), old[1]]
    assert secrets_found(ctx, "--against", "HEAD") == [old[0], ("TASKS.md", 3, "error"), old[1]]


def test_a_false_alarm_is_dismissed_until_the_entry_changes(ctx, repo, root):
    commit()
    id = ctx.json("learning", "add", "Deploy", *PARTS, "--lesson", TOKEN, "--allow-secret")["id"]
    assert ctx.json("triage")["concerns"][0]["type"] == "secret"
    ctx("dismiss", id, "secret", "--reason", "It was never issued")
    assert secrets_found(ctx, "--against", "HEAD") == []
    ctx("edit", id, "--lesson", OTHER, "--allow-secret")
    assert secrets_found(ctx, "--against", "HEAD") == [("LEARNINGS.md", 7, "error")]
