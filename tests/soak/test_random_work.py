import pytest

from tests.soak.run import Run


@pytest.mark.parametrize("seed", range(6))
def test_everything_is_there_once_after_any_work_fault_or_merge(here, seed):
    Run(here, seed).take(80)


def test_the_model_notices_a_changed_letter(here):
    run = Run(here, seed=0)
    run.attempt("add")
    for path in here.rglob("*.md"):
        path.write_bytes(path.read_bytes().replace(b" v0 ", b" v0 x"))
    with pytest.raises(AssertionError):
        run.attempt("add_task")
