import pytest
from pydantic import ValidationError

from behaviours.wizard.settings import Direction


def test_a_choice_is_read_in_any_letter_case_and_free_text_is_left_alone():
    direction = Direction(say="Bow", gesture="BOW", look="Left")
    assert (direction.say, direction.gesture, direction.look) == ("Bow", "bow", "left")
    with pytest.raises(ValidationError):
        Direction(gesture="bows")
