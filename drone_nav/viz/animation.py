"""Writes the frames of one flight as a GIF or an MP4."""

from pathlib import Path

import numpy as np
from PIL import Image

from drone_nav.io.atomic import write_atomically
from drone_nav.task.world import PERIOD_S
from drone_nav.viz.frame_renderer import FrameRenderer

FRAME_MS, LAST_FRAME_MS = 250, 2500
MAX_FRAME_COUNT = 240
VIDEO_FPS = 10
"""Each decision's frame is repeated up to this rate, since some players mishandle lower ones."""


def write_animation(path: Path, renderer: FrameRenderer) -> None:
    """Write a GIF at twice real time, or faster if it has over `MAX_FRAME_COUNT` decisions."""

    def select_steps(max_count: int) -> list[int]:
        steps = np.linspace(0, renderer.frame_count - 1, max_count)
        return sorted({*steps.round().astype(int).tolist()})

    # With one palette for all frames, the file stores only the pixels that change.
    samples = map(renderer.render_frame, select_steps(4))
    pixels = np.vstack([np.asarray(sample)[::3, ::3] for sample in samples])
    palette = Image.fromarray(pixels).quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (
        renderer.render_frame(step).quantize(palette=palette, dither=Image.Dither.NONE)
        for step in select_steps(MAX_FRAME_COUNT)
    )
    with write_atomically(path) as temporary_path:
        first.save(
            temporary_path,
            save_all=True,
            append_images=rest,
            duration=[FRAME_MS] * len(rest) + [LAST_FRAME_MS],
            loop=0,
            optimize=False,
        )


def write_video(path: Path, renderer: FrameRenderer) -> None:
    """Write an H.264 MP4 of every decision, in real time."""
    import av

    # 4:2:0 chroma, which browsers require, needs even dimensions.
    width, height = (length - length % 2 for length in renderer.size)
    with (
        write_atomically(path) as temporary_path,
        av.open(temporary_path, "w", "mp4", options={"movflags": "faststart"}) as container,
    ):
        stream = container.add_stream("h264", VIDEO_FPS, {"preset": "veryfast", "crf": "20"})
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = width, height, "yuv420p"
        repeat_count = round(VIDEO_FPS * PERIOD_S)
        for step in range(renderer.frame_count):
            pixels = np.asarray(renderer.render_frame(step).crop((0, 0, width, height)))
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p")
            for index in range(repeat_count):
                frame.pts = step * repeat_count + index
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
