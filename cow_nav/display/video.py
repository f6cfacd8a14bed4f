"""An H.264 file, written as the search goes."""

from pathlib import Path

import imageio_ffmpeg

from cow_nav.geometry import Array

FRAME_RATE = 4


class Video:
    def __init__(self, path: Path, width: int, height: int) -> None:
        self._writer = imageio_ffmpeg.write_frames(
            str(path.resolve()),
            (width, height),
            fps=FRAME_RATE,
            macro_block_size=2,
            ffmpeg_log_level="error",
            output_params=["-preset", "ultrafast", "-threads", "1"],
        )
        self._writer.send(None)

    def add(self, picture: Array) -> None:
        self._writer.send(picture)

    def close(self) -> None:
        self._writer.close()
