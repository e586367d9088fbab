import pytest

from perception.errors import InputError
from perception.percepts.people import JOINTS
from perception.sources import mocap

MIXAMO = "mixamorig:{Side}Arm mixamorig:{Side}ForeArm mixamorig:{Side}Hand {Side}UpLeg {Side}Leg {Side}Foot"
RIGS = [
    MIXAMO,
    "{s}Shldr {s}ForeArm {s}Hand {s}Thigh {s}Shin {s}Foot",
    "upper_arm.{S} forearm.{S} hand.{S} thigh.{S} shin.{S} foot.{S}",
    "{Side}Shoulder {Side}Elbow {Side}Wrist {Side}Hip {Side}Knee {Side}Ankle",
    "{s}humerus {s}radius {s}wrist {s}femur {s}tibia {s}foot",
    "Bip01_{S}_UpperArm Bip01_{S}_Forearm Bip01_{S}_Hand Bip01_{S}_Thigh Bip01_{S}_Calf Bip01_{S}_Foot",
]


def bvh(rig=MIXAMO, unit=100.0, z_up=False):
    """Someone who faces the viewer with arms hanging, then steps to their left and lifts the left forearm."""

    def offset(x, y):
        return f"OFFSET {x * unit} 0 {y * unit}" if z_up else f"OFFSET {x * unit} {y * unit} 0"

    def chain(names, offsets):
        opened = [
            f"JOINT {n}\n{{\n{offset(*o)}\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            for n, o in zip(names, offsets, strict=True)
        ]
        return "".join(opened) + f"End Site\n{{\n{offset(0, 0)}\n}}\n" + "}\n" * len(names)

    body = chain(["Head"], [(0, 0.7)])
    for side, sign in (("Left", 1), ("Right", -1)):
        names = rig.format(Side=side, S=side[0], s=side[0].lower()).split()
        body += chain(names[:3], [(sign * 0.2, 0.5), (0, -0.28), (0, -0.26)])
        body += chain(names[3:], [(sign * 0.1, 0), (0, -0.42), (0, -0.42)])
    moved = [unit, 0, 0] + [0] * 39
    moved[10] = -90
    rows = "\n".join(" ".join(map(str, row)) for row in ([0] * 42, moved))
    root = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    return f"{root}{body}}}\nMOTION\nFrames: 2\nFrame Time: 0.04\n{rows}\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.bvh").write_text(text)
        return [
            (t, dict(zip(JOINTS, people[0].joints.tolist(), strict=True)))
            for t, people in mocap.read(tmp_path / "a.bvh")
        ]

    return read


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize("unit", [1, 100, 39.37], ids=["m", "cm", "inches"])
def test_any_rig_in_any_unit_gives_the_same_person(read, rig, unit):
    (_, before), (t, after) = read(bvh(rig, unit))
    assert t == 0.04
    assert before["head"] == pytest.approx([0, 0, 0.7])
    assert before["right_ankle"] == pytest.approx([0, 0.1, -0.84])
    assert after["left_wrist"] == pytest.approx([-0.26, -1.2, 0.22])


def test_a_rig_with_z_up_is_left_standing(read):
    assert read(bvh(z_up=True))[0][1]["head"] == pytest.approx([0, 0, 0.7])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", "not a BVH file"),
        (bvh().replace("Frames: 2", "Frames: 90"), "promises 90 frames and holds 2"),
        (bvh().replace("Time: 0.04", "Time: 0"), "Frame Time is 0"),
        (bvh().replace("-90", "nan"), r'line \d+: "nan"'),
        (bvh()[:-5], r"line \d+ has 40 values where the hierarchy has 42"),
        (bvh().replace("Zrotation", "Wrotation", 1), "line 9"),
        (bvh().replace("ForeArm", "Bone"), "found no left arm"),
        (bvh(unit=0), "no length"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
