from contextlib import closing

import pytest

from behaviours.commands.base import Outcome, Start
from behaviours.nonverbal.offer import LearnCues
from deploy.services.nonverbal import LearningCues


@pytest.mark.parametrize("at_once", [True, False])
def test_a_job_that_breaks_fails_its_command_and_is_logged(at_once, caplog):
    with closing(LearningCues(at_once=at_once)) as service:
        service.send(Start(7, LearnCues(None, None)))
    assert list(service.poll(0.0)) == [Outcome(7, False, "something went wrong in my reasoning.")]
    assert "AttributeError" in caplog.text
