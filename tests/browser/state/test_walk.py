"""The random walk, briefly. walk.py says how to make a long one."""

from tests.browser.state.walk import MOVES, Walk


def test_a_walk_with_every_kind_of_move_keeps_the_three_rules(browser, tmp_path):
    Walk(browser, tmp_path, seed=3).run(12, first=list(MOVES))


def test_a_walk_keeps_them_in_firefox(firefox, tmp_path):
    Walk(firefox, tmp_path, seed=4).run(6, first=[Walk.upload, Walk.cancel, Walk.go_back_or_forward, Walk.reload])
