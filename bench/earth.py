"""Where the test orchard lies, and telemetry as a DJI drone writes it."""

import math
from datetime import datetime, timedelta

ROW_SPACING_M = 4.5
BEARING_DEGREES = 30.0
ORIGIN = (46.35, 11.04)  # latitude and longitude of row 1's start
ALTITUDE_M = 620


def position(along_m: float, across_m: float) -> tuple[float, float]:
    """Latitude and longitude of a point measured along the rows, and across them to the right of row 1."""
    cos, sin = math.cos(math.radians(BEARING_DEGREES)), math.sin(math.radians(BEARING_DEGREES))
    north, east = along_m * cos - across_m * sin, along_m * sin + across_m * cos
    return ORIGIN[0] + north / 111_158, ORIGIN[1] + east / (111_515 * math.cos(math.radians(ORIGIN[0])))


def cue(frame: int, fps: float, began: datetime, place: tuple[float, float], height_m: float, yaw: float) -> str:
    def clock(n: int) -> str:
        return f"{datetime.min + timedelta(seconds=n / fps):%H:%M:%S,%f}"[:-3]

    when = f"{began + timedelta(seconds=frame / fps):%Y-%m-%d %H:%M:%S.%f}"[:-3]
    return (
        f"{frame + 1}\n{clock(frame)} --> {clock(frame + 1)}\n"
        f'<font size="28">FrameCnt: {frame + 1}, DiffTime: {round(1000 / fps)}ms\n{when}\n'
        "[iso: 100] [shutter: 1/500.0] [fnum: 2.8] [ev: 0] [color_md: default] [focal_len: 24.00] "
        f"[latitude: {place[0]:.6f}] [longitude: {place[1]:.6f}] "
        f"[rel_alt: {height_m:.3f} abs_alt: {ALTITUDE_M + height_m:.3f}] "
        f"[gb_yaw: {yaw:.1f} gb_pitch: 0.0 gb_roll: 0.0] </font>\n\n"
    )
