import random
from dataclasses import fields
from urllib.parse import urlencode

import pytest

from meanshift_lab.components import words
from meanshift_lab.components.model.methods import METHODS
from meanshift_lab.components.model.request import Request, ServerState, cached_on
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.model.settings import RUN, SettingError, Settings, Stage, names_in
from meanshift_lab.data import SAMPLES

CHOICES = {
    "sample": [*SAMPLES, "upload"],
    "size": ["50", "1,000", "20 000"],
    "columns": ["0", "0,1"],
    "scaling": ["none", "robust"],
    "log": ["0", "1"],
    "method": ["auto", "kernel", "neighbours", "clues"],
    "kernel": ["gaussian", "flat"],
    "bandwidth": ["auto", "0.037", "1e-7", "2"],
    "k": ["auto", "7"],
    "blurring": ["0", "1"],
    "steps": ["", "12"],
    "sinks": ["", "0_-1.5_0.09,3_4_1"],
    "strokes": ["spray_0.3_1_2_1.5_2,outlier_0.3_9_9"],
    "separator": ["\t", " ", ";"],
}


def test_any_settings_come_back_from_their_own_link_and_from_a_pin():
    chance = random.Random(0)
    for _ in range(300):
        query = {name: chance.choice(texts) for name, texts in CHOICES.items() if chance.random() < 0.5}
        settings = Settings.parse(query)
        assert Settings.parse(settings.query(RUN)) == settings
        assert Settings.parse({"pinned": urlencode(settings.query(RUN))}).pinned == settings


def test_junk_in_any_field_is_refused_by_name_or_taken_as_text():
    for spec in fields(Settings):
        for junk in ("", "-1", "nan", "inf", "1e999", "9" * 5000, "²", "_", "a,b", "sample=x", "\0"):
            try:
                Settings.parse({spec.name: junk})
            except SettingError as error:
                refusal = error
            else:
                continue
            assert refusal.field == spec.name
            assert spec.metadata["label"] in str(refusal)
            assert len(str(refusal)) < 300


def test_a_sample_brings_its_method_while_that_still_fits():
    assert Settings.parse({"sample": "broken_ring"}).k == 100
    assert Settings.parse({"sample": "broken_ring", "size": "8000"}).k == 1000
    assert Settings.parse({"sample": "blobs"}).bandwidth == SAMPLES["blobs"].method["bandwidth"]
    for change in ({"kernel": "flat"}, {"scaling": "standard"}, {"columns": "0,1"}, {"log": "1"}):
        assert Settings.parse({"sample": "blobs", **change}).bandwidth is None
    assert Settings.parse({"sample": "upload"}).method == "auto"


@pytest.mark.parametrize(("text", "value"), [("0,5", 0.5), ("0,125", 0.125), (" 2 ", 2), ("1e-3", 0.001)])
def test_numbers_are_read_as_people_type_them(text, value):
    assert Settings.parse({"bandwidth": text}).bandwidth == value


def test_a_decimal_comma_is_not_a_thousands_separator():
    with pytest.raises(SettingError, match="whole number"):
        Settings.parse({"k": "1,5"})


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.99996, "1.00"), (1234.5, "1,234"), (-0.012345, "-0.0123"), (3e-9, "3.00e-09"), (float("inf"), "∞"), (0, "0")],
)
def test_numbers_are_written_to_three_digits(value, text):
    assert words.number(value) == text


def test_a_stage_cannot_read_a_setting_that_it_has_not_declared():
    request = Request(ServerState(), Settings.parse({"kernel": "flat", "k": "7"}))
    assert cached_on("kernel")(lambda own: own.settings.kernel)(request) == "flat"
    with pytest.raises(AttributeError, match="'kernel' was not declared"):
        cached_on("k")(lambda own: own.settings.kernel)(request)
    with pytest.raises(AttributeError, match="was not declared"):
        cached_on("k")(clustering)(request)


def test_every_setting_of_the_method_stage_belongs_to_a_method():
    owned = {name for method in METHODS.values() for name in method.settings}
    assert owned | {"method", "afresh"} == set(names_in(Stage.METHOD))
