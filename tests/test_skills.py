import shlex
import subprocess

import pytest

from tests.support import TOP, blocks, where, write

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


@pytest.mark.parametrize("name", ["ctx-remember", "ctx-wrap-up", "ctx-work"])
def test_a_skills_commands_run_as_written(ctx, ferry, name):
    lines = "".join(blocks(TOP / "skills" / name / "SKILL.md", "sh")).splitlines()
    assert len(lines) >= 5
    assert all(ctx(*shlex.split(line)[1:]).out for line in lines)
