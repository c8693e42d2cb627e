"""Each story in tests/stories, against each table output."""

import pytest
from stories import play, read_stories, why_only_for_delta

STORIES = read_stories()


@pytest.mark.parametrize("output", ["lake", "db"])
@pytest.mark.parametrize("title", STORIES)
def test_story(title, output, request):
    if output == "db" and (reason := why_only_for_delta(STORIES[title])):
        pytest.skip(reason)
    play(STORIES[title], request.getfixturevalue(output))


DROPPED = {
    "pipeline": {"stages": [{"split": {"stream": "t_{k}"}}]},
    "files": {"in": [{"k": "a", "n": 1}, {"k": "b", "n": 2}]},
    "steps": ["load in", "rm -r lake/t_a; true"],
}


def test_a_step_can_drop_a_table(out):
    assert why_only_for_delta(DROPPED) is None
    play(DROPPED, out)
    assert out.tables() == ["t_b"]


@pytest.mark.parametrize(
    "untrue",
    [
        {"expect": {"select n from t_b": [[3]]}},
        {"absent": ["2"]},
        {"steps": ["refused . in"]},
        {"steps": ["refused another_cause nothing"]},
        {"steps": ["load nothing; true"]},
    ],
    ids=str,
)
def test_an_untrue_story_fails(out, untrue):
    with pytest.raises(AssertionError):
        play(DROPPED | untrue, out)
