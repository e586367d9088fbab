"""Frames from video files and webcams."""

import os

# OpenCV reads these once. Its failures are reported as one `InputError` instead.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
