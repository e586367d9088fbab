"""Whether a video file is all there. OpenCV plays a cut-off file as far as it goes, and says nothing."""

from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"


def is_cut_off(path: Path) -> bool:
    """True if an AVI, MP4, QuickTime, Matroska, WebM or GIF file ends before it says that it will.

    Frame counts cannot tell: they are estimates for trimmed clips, variable rates and longer sound tracks.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(12)
        if start.startswith(b"GIF8"):
            file.seek(max(0, size - 64))
            return not file.read().rstrip(b"\0\r\n").endswith(b"\0;")
        if start.startswith(b"RIFF"):
            return size < int.from_bytes(start[4:8], "little") < 0xFFFFFFFF
        if start.startswith(_MATROSKA):
            file.seek(0)
            return _matroska_end(file) > size
        return start[4:8] == b"ftyp" and _boxes_end(file, size) > size


def _matroska_end(file: BinaryIO) -> int:
    """The end of the segment that follows the header; 0 for a live recording, which states none."""
    end = 0
    for _ in ("header", "segment"):
        file.seek(end + 4)
        field = file.read(8).ljust(8, b"\0")
        width = min(9 - field[0].bit_length(), 8)
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        if length == unknown:
            return 0
        end += 4 + width + length
    return end


def _boxes_end(file: BinaryIO, size: int) -> int:
    end = 0
    while end + 8 <= size:
        file.seek(end)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8 or (end + length > size and header[4:8] not in (b"mdat", b"moov", b"moof")):
            break  # Phones append trailers that are not boxes.
        end += length
    return end
