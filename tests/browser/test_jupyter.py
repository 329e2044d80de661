"""`show` and an animated figure in a real JupyterLab."""

import json
import os
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.driver import Page

pytest.importorskip("jupyterlab", reason="the packages of tests/requirements.txt are missing")
nbformat = pytest.importorskip("nbformat")

CELLS = (
    "import meanshift_lab as msl\nlab = msl.show(msl.data.load_sample('blobs', size=200).frame)",
    "print('sizes', lab.labels.value_counts().sort_index().tolist())",
    "msl.plot_run(lab.result)",
    "lab.close(); print('closed')",
)
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def jupyter(tmp_path):
    """The server's process, and the address of a notebook on it. It keeps all its files under `tmp_path`."""
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source) for source in CELLS],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        ),
        tmp_path / "mine.ipynb",
    )
    for name, values in SETTINGS.items():
        path = tmp_path / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    token, folders = (
        secrets.token_hex(),
        ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"),
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--port-retries=0", "--LabApp.extension_manager=readonly"]
    environment = os.environ | dict.fromkeys(folders, str(tmp_path)) | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            yield psutil.Process(server.pid), f"http://localhost:{port}/doc/tree/mine.ipynb?token={token}"
        finally:
            server.terminate()


class Notebook(Page):
    def part(self, at, selector):
        return self.text(f'.jp-Cell[data-windowed-list-index="{at}"] {selector}')

    def run(self, at):
        """Gives the cell's output."""
        before, editor = self.part(at, ".jp-InputPrompt"), self.all(".jp-Cell .cm-content")[at]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", editor)
        editor.click()
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
        self.wait(lambda: self.part(at, ".jp-InputPrompt") not in (before, "[*]:"))
        return self.part(at, ".jp-OutputArea")

    @contextmanager
    def dashboard(self):
        frame = self.one(".jp-OutputArea iframe")
        self.driver.execute_script("arguments[0].scrollIntoView()", frame)
        self.driver.switch_to.frame(frame)
        yield self.settle()
        self.driver.switch_to.default_content()


def test_the_dashboard_is_inline_and_its_labels_follow_the_screen(browser, jupyter, tmp_path):
    server, address = jupyter
    notebook = Notebook(browser, address).display(1600, 1200)

    def workers():
        return {child for child in server.children(recursive=True) if "popen_loky" in " ".join(child.cmdline())}

    notebook.wait(server.net_connections)
    notebook.driver.get(address)
    notebook.wait(
        lambda: len(notebook.all(".jp-Cell .cm-content")) == len(CELLS) and not notebook.all("#jupyterlab-splash")
    )
    notebook.wait(lambda: "(ipykernel) | Idle" in notebook.text("#jp-main-statusbar"))
    assert notebook.run(0) == "Open in a tab"
    with notebook.dashboard() as page:
        assert page.text("#headline").startswith("4 clusters")
        page.press("Fewer")
        sizes = [int(entry.text.split(": ")[1]) for entry in page.all("#legend .swatch")]
    assert len(sizes) == 3
    assert notebook.run(1) == f"sizes {sizes}"
    notebook.screenshot(tmp_path / "dashboard.png", ".jp-Cell")

    notebook.run(2)
    step = lambda: notebook.one(".slider-group > .slider-label").text  # noqa: E731
    opening = step()
    play = notebook.one(".updatemenu-button")
    ActionChains(notebook.driver).scroll_to_element(play).click(play).perform()
    notebook.wait(lambda: step() != opening)
    notebook.screenshot(tmp_path / "figure.png")

    earlier = workers()
    notebook.run(0)
    assert earlier
    assert workers()
    assert not earlier & workers()
    assert notebook.run(3) == "closed"
    assert not workers()
    notebook.leave().errors()
