from behaviours.commands.office import Alert
from perception.percepts.devices import DeviceState
from tests.rig import Rig


def test_each_lost_device_is_reported_once_with_its_cause_and_again_after_it_has_been_back():
    rig, unplugged = Rig(), DeviceState("microphone", 'the microphone "Yeti" has stopped.')
    for state in (unplugged, unplugged, DeviceState("speaker", "it is busy."), DeviceState("microphone"), unplugged):
        rig.tick(state)
        rig.tick()
    alerts = rig.sent(Alert)
    assert [alert.title.removeprefix("The reception desk cannot ") for alert in alerts] == ["hear", "be heard", "hear"]
    assert alerts[0].text.endswith('The microphone "Yeti" has stopped.')
