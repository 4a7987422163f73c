"""pytest loads this in every run, so it imports nothing until it is switched on."""

import os
from typing import Any


def pytest_addoption(parser: Any) -> None:
    parser.getgroup("ctx").addoption(
        "--ctx-observe",
        action="store_true",
        help="Record which files each test reaches, for `ctx graph`. CTX_OBSERVE=1 does the same.",
    )


def pytest_configure(config: Any) -> None:
    if config.getoption("ctx_observe") or os.environ.get("CTX_OBSERVE") == "1":
        from ctx_knowledge.graph.observer import start_observing

        start_observing(config)
