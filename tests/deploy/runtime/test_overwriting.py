import pytest

from deploy.desk import RunningDesk
from deploy.site.folder import open_site
from perception.errors import InputError
from tests.rig import Rig


def desk(record):
    return RunningDesk(open_site(None), camera=None, record=record, virtual=True)


def test_a_file_that_is_no_recording_is_never_overwritten(tmp_path):
    (video := tmp_path / "lobby.mp4").write_text("the only copy")
    with pytest.raises(InputError, match="not a recording"):
        desk(video)
    assert video.read_text() == "the only copy"


def test_an_earlier_recording_is_replaced_only_by_a_desk_that_started(tmp_path):
    rig = Rig()
    rig.run(0.2)
    earlier = (path := rig.record(tmp_path / "run.mcap")).read_bytes()

    def fail_to_start():
        with desk(path) as starting:
            starting.robot.ready = False
            raise InputError("the camera is not plugged in")

    with pytest.raises(InputError, match="camera"):
        fail_to_start()
    assert path.read_bytes() == earlier
    with desk(path) as running:
        running.loop.step(0.0)
    assert path.read_bytes() != earlier
    assert list(tmp_path.iterdir()) == [path]
