"""A visit at a further screen is explained like one at the robot's own."""

from contextlib import closing

import pytest

from knowledge.explanations.answers import Asker
from tests.deploy.services.kiosk.conftest import MONDAY, Screen
from trees.engine.forking import explainer_for
from trees.recording import format as fmt
from trees.recording.reader import Recording
from trees.recording.writer import Recorder


@pytest.mark.parametrize("is_recorded", [False, True])
def test_each_screens_decisions_are_its_own_visitors(desk, tmp_path, is_recorded):
    west, east = Screen(desk, "westdoor"), Screen(desk, "eastdoor")
    desk.to_read_back("Nora Quill", "Tom Bell")
    west.to_read_back("Ivo Petrak", "Mei Tanaka")
    east.to_read_back("Uma Lindqvist", "Priya Nair")
    west.press("Yes", "That's all")
    moments = [one for one in desk.text_desk.moments if one.notable]
    if is_recorded:
        header = fmt.Header(desk.site.config, desk.text_desk.engine.spec, MONDAY)
        with closing(Recorder(tmp_path / "run.mcap", header)) as recorder:
            for moment in desk.text_desk.moments:
                recorder.write(moment)
        with closing(Recording(tmp_path / "run.mcap")) as recording:
            moments = recording.notable()
    explainer = explainer_for(desk.site.config, moments)
    for question, answer in {
        "why did you check Ivo in?": "I checked Ivo Petrak in because they had confirmed the details.",
        "why did you notify Mei?": "I told Mei Tanaka that Ivo Petrak had arrived because",
        "why did you read the names back to Uma?": "I read the names back to Uma Lindqvist because",
        "why did you check Uma in?": "In fact I did not check Uma Lindqvist in.",
        "why did you check Nora in?": "In fact I did not check Nora Quill in.",
        "what if Ivo had not confirmed the details?": "I check nobody in or out",
    }.items():
        assert explainer.answer(question).text.startswith(answer), question
    assert "Ivo" not in explainer.answer("why did you check me in?", Asker(None)).text
    assert "because" not in explainer.answer("why did you notify Mei?", Asker(None)).text
