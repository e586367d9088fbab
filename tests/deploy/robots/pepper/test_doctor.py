from deploy.robots.pepper.doctor import examine
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.pepper.standin.messages import Quirks


def faults(settings):
    return {finding.subject: finding.text for finding in examine(settings) if not finding.ok}


def test_an_examination_leaves_the_robot_and_a_running_desk_as_they_were(driver, pepper):
    before = pepper.report()
    found = {finding.subject: finding for finding in examine(pepper.settings.pepper)}
    assert "pictures a second" in found["Pepper's camera"].text
    assert all(found[f"Pepper's {part}"].ok for part in ("life", "tablet"))
    assert pepper.report() == before


def test_each_fault_is_named_with_its_cure(pepper):
    pepper.misbehave(Quirks(dead_camera=True, safeguard=True))
    pepper.report()
    found = faults(pepper.settings.pepper)
    assert "restart the robot" in found["Pepper's camera"]
    assert "chest button" in found["Pepper's life"]
    pepper.kill()
    assert "Is Pepper on" in faults(pepper.settings.pepper)["Pepper"]
    assert "host is not set" in faults(PepperSettings())["Pepper"]


def test_a_language_with_no_voice_is_named_and_is_a_fault_only_as_the_first(pepper):
    pepper.misbehave(Quirks(voices=("English", "French")))
    pepper.report()
    for languages, ok in ((("en", "de", "fr"), True), (("de", "en"), False)):
        found = next(one for one in examine(pepper.settings.pepper, languages) if one.subject == "Pepper's voices")
        assert (found.ok, found.text.partition(",")[0]) == (ok, "none for German")
