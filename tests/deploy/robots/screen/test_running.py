import json
import os

SCENARIO = """[[visitor]]
enters_at = [1.6, 0]
steps = [{ walk_to = [1.3, 0] }, { expect = "greet" }]"""


def test_with_no_speaker_it_tells_staff_and_greets_by_caption_and_only_the_kiosk_is_opened(usher, tmp_path):
    (tmp_path / "visit.toml").write_text(SCENARIO)
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    browser.chmod(0o700)
    environment = os.environ | {"BROWSER": str(browser)}
    played = usher("demo", tmp_path / "visit.toml", "--robot", "screen", "--json", env=environment)
    assert played.returncode == 0, played.stderr
    lines = [json.loads(line) for line in played.stdout.splitlines()]
    assert [line["aloud"] for line in lines if line["type"] == "said"] == [False]
    assert ["Plug one in" in line["text"] for line in lines if line["type"] == "alert"] == [True]
    assert ["/kiosk/" in address for address in (tmp_path / "opened").read_text().split()] == [True]
    assert "The console is at" in played.stderr
