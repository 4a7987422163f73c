import shlex
import subprocess

import pytest

from tests.support import TOP, blocks, commit, read, where, write

SKILLS = sorted((TOP / "skills").iterdir())


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)
def test_a_skill_is_well_formed(skill):
    assert subprocess.run(["agentskills", "validate", skill]).returncode == 0


def test_the_digest_skill_runs_as_written(ctx, ferry):
    skill = TOP / "skills/ctx-digest/SKILL.md"
    for line in "".join(blocks(skill, "sh")).splitlines():
        ctx(*shlex.split(line)[1:])
        if "--out" in line:
            write("digest-plan.yaml", blocks(skill, "yaml")[0])
    slugs = [slug for _, slug in where(ferry / "LEARNINGS.md") if slug]
    assert sorted(slugs) == ["gates-and-tickets", "payments", "payments"]


def test_the_tidy_skill_runs_as_written_and_loses_nothing(ctx, repo, ferry):
    commit()
    for line in "".join(blocks(TOP / "skills/ctx-tidy/SKILL.md", "sh")).splitlines():
        ctx(*shlex.split(line)[1:])
    assert "## [2026-02-07-120646] Payment webhooks arrive twice" in ctx("show", "L-7dwpvrdg").out
    assert "Payment webhooks arrive twice" not in read(ferry / "LEARNINGS.md")
    assert "Partial refunds" not in ctx("triage", "--type", "overlap", "--limit", "0").out


@pytest.mark.parametrize("name", ["ctx-remember", "ctx-wrap-up", "ctx-work"])
def test_a_skills_commands_run_as_written(ctx, ferry, name):
    lines = "".join(blocks(TOP / "skills" / name / "SKILL.md", "sh")).splitlines()
    assert len(lines) >= 5
    assert all(ctx(*shlex.split(line)[1:]).out for line in lines)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_this_projects_own_set_up_is_current(ctx, monkeypatch, client):
    monkeypatch.chdir(TOP)
    assert ctx.json("setup", client, "--dry-run")["files"] == [], f"run `ctx setup {client}`"
