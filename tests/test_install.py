"""Installed away from the checkout, the command serves the same page and the exported script runs."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from meanshift_lab.components.exports.script import script_text
from meanshift_lab.components.model.request import Request, ServerState
from meanshift_lab.components.model.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ("__init__.py", "app.py", "pyproject.toml", "README.md", "LICENSE", "assets", "components", "core", "data")
SOURCES += ("estimators",)


def run(*command, cwd):
    finished = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def fetch(address):
    with build_opener(ProxyHandler({})).open(address, timeout=30) as response:
        return response.read()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works(source, tmp_path):
    clone, environment, elsewhere = (tmp_path / name for name in ("clone", "environment", "elsewhere"))
    clone.mkdir()
    elsewhere.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, clone / name)
    pip, offline = (sys.executable, "-m", "pip"), ("--no-deps", "--no-index", "--no-build-isolation")
    if source == "wheel":
        run(*pip, "wheel", *offline, ".", cwd=clone)
        requirement = next(clone.glob("*.whl"))
    else:
        run("git", "init", cwd=clone)
        run("git", "add", *SOURCES, cwd=clone)
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=clone)
        requirement = f"git+{clone.as_uri()}"

    # The new environment borrows the dependencies. A folder on the path brings no editable install with it.
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=paths["scripts"])
    run(python, "-m", "pip", "install", "--ignore-installed", *offline, requirement, cwd=elsewhere)
    shutil.rmtree(clone, ignore_errors=True)

    (elsewhere / "script.py").write_text(script_text(Request(ServerState(), Settings.parse({"sample": "prostate"}))))
    assert run(python, "script.py", cwd=elsewhere).startswith("5 clusters")
    assert str(environment) in run(python, "-c", "from meanshift_lab import core; print(core.__file__)", cwd=elsewhere)

    installed = Path(paths["purelib"], "meanshift_lab")
    modules = [path.relative_to(ROOT) for name in SOURCES for path in (ROOT / name).rglob("*.py")]
    assert [module for module in modules if not (installed / module).exists()] == []

    command = [shutil.which("meanshift-lab", path=paths["scripts"]), "--port", "0"]
    with subprocess.Popen(command, cwd=elsewhere, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://localhost:\d+", server.stdout.readline())[0]
            assert b"assets/main.mjs" in fetch(address)
            assert b"Broken Ring" in fetch(f"{address}/_dash-layout")
            for asset in (ROOT / "assets").rglob("*.*"):
                assert fetch(f"{address}/{asset.relative_to(ROOT).as_posix()}") == asset.read_bytes()
        finally:
            server.terminate()


def test_modules_have_one_name_and_a_users_own_do_not_replace_them(tmp_path):
    for name in ("data", "core", "components"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('the user has a module of this name')")
    script = "import sys; before = sys.path[:]; import meanshift_lab.app; print(sys.path == before)"
    assert run(sys.executable, "-c", script, cwd=tmp_path).strip() == "True"
