"""Every public function and result explains itself in `help`, with an example that runs."""

import dataclasses
import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import meanshift_lab
from meanshift_lab import core, data, estimators

PUBLIC = {
    f"{part.__name__}.{name}": item
    for part in (meanshift_lab, core, data, estimators)
    for name in part.__all__
    if callable(item := getattr(part, name))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_names_every_parameter_and_the_signature_is_plain(name):
    item = PUBLIC[name]
    text = inspect.getdoc(item)
    if inspect.isclass(item):
        sections = ["Attributes"]
        expected = [field.name for field in dataclasses.fields(item)] if dataclasses.is_dataclass(item) else []
    else:
        sections, expected = ["Parameters", "Returns"], inspect.signature(item).parameters
    for section in [*sections, "Examples"]:
        assert f"\n{section}\n{'-' * len(section)}\n" in text
    described = {word for line in re.findall(r"(?m)^([\w, ]+)(?: : .*)?\n {4}\S", text) for word in line.split(", ")}
    assert {each for each in expected if not each.startswith("_")} <= described
    assert not re.search(r"0x|numpy\._|Union\[", str(inspect.signature(item)))


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    runner = doctest.DocTestRunner()
    names = {"meanshift_lab": meanshift_lab, "core": core, "data": data, "np": np, "pd": pd}
    for example in doctest.DocTestFinder().find(PUBLIC[name], name, globs=names):
        runner.run(example)
    assert runner.tries
    assert not runner.failures
