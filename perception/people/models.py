"""The model files for bodies, hands and faces, which MediaPipe publishes in its wheel."""

from pathlib import Path

from perception.models import Prepared, Wheel

PREPARED = Prepared("the model of bodies, hands and faces", "mediapipe-0.10.21-int8")
_WHEEL = Wheel(
    "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
)
_MODELS = (
    "face_detection/face_detection_full_range_sparse",
    "face_landmark/face_landmark",
    "hand_landmark/hand_landmark_full",
    "hand_landmark/hand_landmark_lite",
    "holistic_landmark/hand_recrop",
    "palm_detection/palm_detection_lite",
    "pose_detection/pose_detection",
    "pose_landmark/pose_landmark_full",
)
_QUICKENED = {
    "hand_landmark_full": None,
    "hand_landmark_lite": None,
    "palm_detection_lite": None,
    "pose_landmark_full": 2,
}
"""And the output to leave out. The pose model's segmentation mask is half of its work."""


def prepare(source: Path | None = None, *, thorough: bool = False) -> None:
    members = {f"{Path(name).name}.tflite": f"mediapipe/modules/{name}.tflite" for name in _MODELS}

    def write(folder: Path) -> None:
        from perception.people.quantising import quickened

        _WHEEL.unpack(members, source, folder)
        for name, unused in _QUICKENED.items():
            file = folder / f"{name}.tflite"
            file.write_bytes(quickened(file.read_bytes(), unused))

    PREPARED.ensure(write, thorough=thorough)


def model_path(name: str) -> Path:
    """It is fetched on first use."""
    prepare()
    return PREPARED.path / f"{Path(name).name}.tflite"
