#!/usr/bin/env bash
# Run the tests on Windows's own Python, under Wine. It needs `wine`, and `micromamba` to fetch that Python.
# There is no git for it, so the tests that need git are skipped. Arguments go to pytest, in place of the usual files.
set -euo pipefail
cd "$(dirname "$0")/.."

python="${PYTHON:-python3}"
home="$PWD/.venv-windows"
prefix="$home/python"

if [ ! -f "$home/installed" ] || [ pyproject.toml -nt "$home/installed" ]; then
  rm -rf "$prefix"
  # Python 3.12 calls functions of Windows that Wine 8 lacks.
  micromamba create -qy -p "$prefix" --platform win-64 -c conda-forge python=3.11
  # Beside `Lib`, which is the same name to Windows.
  rm -rf "$prefix/lib"
  # pip reads markers such as `sys_platform` for this machine, so colorama is named. Wine 8 cannot load
  # numpy 2 or a later pydantic.
  "$python" -m pip install --quiet --target "$prefix/Lib/site-packages" \
    --platform win_amd64 --python-version 3.11 --only-binary=:all: \
    . "numpy<2" colorama pip pytest hypothesis syrupy filelock "pydantic<2.7"
  touch "$home/installed"
fi

export WINEPREFIX="$home/wine"
export WINEPATH="Z:$prefix;Z:$prefix/Library/bin;Z:$prefix/Scripts"
export WINEDEBUG=-all
# Each process would otherwise compile the standard library again.
unset PYTHONDONTWRITEBYTECODE
# Otherwise Wine offers to fetch a browser and .NET, and waits in its debugger after a crash.
export WINEDLLOVERRIDES="mscoree=;mshtml=;winedbg.exe="

# Wine wants pipes for its standard streams.
on_windows() {
  true | wine "$prefix/python.exe" "$@" 2>&1 | cat
}

# Windows's pip installs the wheel, so that there is a real ctx.exe.
rm -rf "$home/wheel"
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$home/wheel" .
on_windows -m pip install --quiet --no-index --no-deps --force-reinstall "Z:$(ls "$home"/wheel/*.whl)"

# Wine is slow with files, so these are the tests of what differs between systems.
usual=(
  tests/test_any_system.py
  tests/test_formats.py
  tests/project/test_transactions.py
  tests/history/test_merging_without_git.py
  tests/hooks/test_dialects.py
  tests/hooks/test_hooks.py
  tests/soak
)
on_windows -m pytest -p no:cacheprovider -m "not slow" "${@:-${usual[@]}}"
