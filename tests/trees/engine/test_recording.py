import json
from dataclasses import replace

import pytest
from mcap.reader import make_reader

from behaviours.config import TreeConfig
from perception.errors import InputError
from perception.percepts.people import Engagement
from tests.rig import MONDAY, Rig, person
from trees.engine.engine import Engine
from trees.recording import format as fmt
from trees.recording.archive import first_difference
from trees.recording.reader import Recording
from trees.recording.writer import Recorder


@pytest.fixture(scope="module")
def two_visits():
    """Person 1 comes in the first three quarters of a minute, and person 2 in the next."""
    rig = Rig()
    for id_ in (1, 2):
        rig.run(1)
        rig.run(4, person(id_))
        rig.run(1, person(id_, 3.0, Engagement.LEAVING))
        rig.run(40)
    return rig


def greeted(recording):
    return [d.person for entry in recording.entries() for d in entry.tick.decisions if d.action == "greet"]


def test_a_recording_replays_to_the_same_ticks(two_visits, tmp_path):
    recording = Recording(two_visits.record(tmp_path / "run.mcap"))
    assert first_difference(recording, Engine(recording.header.config)) == (len(two_visits.moments), None)


def test_a_replay_names_the_first_difference(two_visits, tmp_path):
    recording = Recording(two_visits.record(tmp_path / "run.mcap"))
    same, difference = first_difference(recording, Engine(TreeConfig(reception={"greet_within_m": 1.0})))
    assert same == 20
    assert "at 1.00 s" in difference


def test_going_on_from_any_saved_state_gives_the_same_moment(two_visits):
    spare = Engine(TreeConfig())
    for moment in two_visits.moments[:200]:
        spare.restore(moment.before)
        again = spare.tick(moment.t, moment.now, moment.inputs)
        assert replace(again, notable=moment.notable) == moment


def test_a_segment_opens_when_the_lobby_empties_and_its_checkpoint_is_impersonal(two_visits, tmp_path):
    entries = Recording(two_visits.record(tmp_path / "run.mcap")).entries()
    checkpoints = [entry.checkpoint for entry in entries if entry.checkpoint]
    assert len(checkpoints) == 3
    assert not any(checkpoint.personal for checkpoint in checkpoints)


def test_only_its_owner_can_read_a_recording(two_visits, tmp_path):
    path = two_visits.record(tmp_path / "run.mcap")
    assert path.stat().st_mode & 0o077 == 0


def test_a_folder_gets_a_file_for_each_segment(two_visits, tmp_path):
    files = sorted(two_visits.record(tmp_path).iterdir())
    assert [greeted(Recording(file)) for file in files] == [[1], [2], []]
    assert first_difference(Recording(files[1]), Engine(TreeConfig()))[1] is None


@pytest.mark.parametrize(("torn_bytes", "lost_s"), [(0, 1), (200, 2)])
def test_a_recording_cut_short_by_a_kill_opens_up_to_its_last_second(two_visits, tmp_path, torn_bytes, lost_s):
    recorder = Recorder(tmp_path / "run.mcap", fmt.Header(TreeConfig(), two_visits.engine.spec, MONDAY))
    for moment in two_visits.moments[:210]:
        recorder.write(moment)
    on_disk = (tmp_path / "run.mcap").read_bytes()
    recorder.close()
    (tmp_path / "cut.mcap").write_bytes(on_disk[: len(on_disk) - torn_bytes])
    ticks, difference = first_difference(Recording(tmp_path / "cut.mcap"), Engine(TreeConfig()))
    assert difference is None
    assert 210 - 20 * lost_s <= ticks < 210


def test_other_mcap_tools_find_json_under_a_schema(two_visits, tmp_path):
    with two_visits.record(tmp_path / "run.mcap").open("rb") as file:
        for schema, channel, message in make_reader(file).iter_messages(
            ending_before=int(MONDAY.timestamp() + 2) * 10**9
        ):
            assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
            assert json.loads(message.data).keys() <= json.loads(schema.data)["properties"].keys()


@pytest.mark.parametrize("content", [b"", b"hello", b"\x89MCAP0\r\n" + b"\xff" * 100])
def test_a_file_that_is_no_recording_is_refused(tmp_path, content):
    (tmp_path / "x.mcap").write_bytes(content)
    with pytest.raises(InputError, match="not an Usher recording"):
        Recording(tmp_path / "x.mcap")


def test_a_newer_format_is_refused(two_visits, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(fmt, "FORMAT", fmt.FORMAT + 1)
        path = two_visits.record(tmp_path / "run.mcap")
    with pytest.raises(InputError, match="newer Usher"):
        Recording(path)
