"""Turn a drawing into a strip that might have come from a photo, by way of the runtime's own preprocessing."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_hwr import strips
from edge_hwr.ink import stretch_contrast
from edge_hwr_train.data import camera, marks
from edge_hwr_train.data.dice import Dice
from edge_hwr_train.data.drawing import MARGIN, SIZE, Drawing, draw_strokes, paste
from edge_hwr_train.data.ruling import ruling

CELL = 8  # strip pixels between the points at which a warp is worked out
UNSPOILT = 0.2  # share of lines that get no paper and no camera


def augment(drawing: Drawing, others: Sequence[Drawing], dice: Dice, strength: float = 1.0) -> np.ndarray:
    """`others` supply the writing of neighbouring lines and of the page's back."""
    ink = camera.vary_pen(drawing.ink, dice) if dice.chance(strength) else drawing.ink
    if dice.chance(1 - strength * (1 - UNSPOILT)):
        gray = 255 - _warp(ink, drawing, dice, strength)
    else:
        ink = _warp(_surround(ink, drawing, others, dice), drawing, dice, strength)
        shade = camera.vary_pressure(stretch_contrast(ink, ink) if drawing.text else ink, strips.SIZE, dice)
        if dice.chance(0.08):
            shade = camera.fade(shade, strips.SIZE, dice)
        if dice.chance(0.5 if drawing.alone else 0.15):
            np.maximum(shade, _ruling(shade.shape[1], dice), out=shade)
        if dice.chance(0.15):
            np.maximum(shade, _show_through(dice.choice(others), shade.shape, dice), out=shade)
        gray = camera.photograph(camera.on_paper(shade, dice), strips.SIZE, dice)
    return strips.normalise_width(strips.ink_of(gray), np.exp(dice.gauss(-0.02, 0.13 * strength)))


def unaltered(drawing: Drawing) -> np.ndarray:
    """The strip that reading would cut from the drawing's source."""
    ink = cv2.resize(drawing.ink, None, fx=strips.SIZE / SIZE, fy=strips.SIZE / SIZE)
    top = (len(ink) - strips.HEIGHT) // 2
    return strips.normalise_width(ink[top : top + strips.HEIGHT])


def _surround(ink: np.ndarray, drawing: Drawing, others: Sequence[Drawing], dice: Dice) -> np.ndarray:
    ink, width = ink.copy(), ink.shape[1]
    if drawing.alone and dice.chance(0.55):
        pitch = drawing.size * dice.log_uniform(4.2, 7.5)
        for side in (-1, 1):
            if dice.chance(0.8):
                neighbour = dice.choice(others)
                spare = width - neighbour.ink.shape[1]
                top = drawing.centre - neighbour.centre + side * pitch + dice.gauss(0, 1.5)
                paste(ink, neighbour.ink, dice.randint(min(spare, 0), max(spare, 0)), round(top))
    if dice.chance(0.1):
        start, end = (MARGIN, width - MARGIN) if dice.chance(0.6) else (dice.uniform(0, width) for _ in range(2))
        y = drawing.centre + drawing.size * dice.uniform(1.2, 2.6)
        lines = [marks.wavering(start, end, y + 4 * count, 1.2, dice) for count in range(dice.choice((1, 1, 1, 2)))]
        draw_strokes(ink, lines, dice.choice((1, 2)), dice.randint(150, 255))
    for x in (MARGIN - dice.uniform(5, 20), width - MARGIN + dice.uniform(5, 20)):
        if dice.chance(0.04):
            marks.wall(ink, x, dice)
    return ink


def _warp(ink: np.ndarray, drawing: Drawing, dice: Dice, strength: float) -> np.ndarray:
    """Scale, slant and bend the drawing onto a strip, as far off as hands and the detector are."""
    step = drawing.size / strips.SIZE * np.exp(np.clip(dice.gauss(0, 0.1 * strength), -0.25, 0.25))
    stride = step * np.exp(dice.gauss(0, 0.1 * strength))
    start, end = MARGIN - dice.uniform(6, 28), ink.shape[1] - MARGIN + dice.uniform(6, 28)
    rows, columns = strips.HEIGHT // CELL + 2, max(round((end - start) / stride / CELL), 2) + 2
    bend = strength * dice.uniform(0.2, 1.2)

    def wave(cells: float) -> np.ndarray:
        return bend * dice.clouds(1, columns, cells)

    down = np.linspace(-1, 1, rows, dtype=np.float32)[:, None] * (rows - 1) * CELL / 2
    # Tall or stunted ascenders and descenders.
    down = down * (np.abs(down) / 11) ** dice.gauss(0, 0.1 * strength) * step * (1 + 0.08 * wave(5))
    along = np.cumsum(np.exp(0.16 * wave(2.5)), axis=1)
    along = start + (along - along[0, 0]) * ((end - start) * (columns - 1) / (columns - 2) / np.ptp(along))
    slant = drawing.slant * dice.uniform(0.3, 1.1) + dice.gauss(0, 0.2 * strength) + 0.08 * wave(4)
    x = along - CELL * stride / 2 + slant * down + 1.1 * bend * dice.clouds(rows, columns, 1.4)
    y = drawing.centre + dice.gauss(0, 1.3 * strength) + down + 1.6 * wave(9) + bend * dice.clouds(rows, columns, 1.4)
    points = cv2.resize(np.dstack([x, y]).astype(np.float32), (columns * CELL, rows * CELL))[CELL:-CELL, CELL:-CELL]
    return cv2.remap(ink, points, None, cv2.INTER_LINEAR)


def _ruling(width: int, dice: Dice) -> np.ndarray:
    baseline = dice.gauss(33, 3) if dice.chance(0.75) else dice.uniform(0, strips.HEIGHT)
    level = ruling(strips.HEIGHT, width, dice.uniform(28, 60), baseline, dice)
    tilt = dice.gauss(0, 4) / max(width, 150)
    shear = np.array([[1, 0, 0], [tilt, 1, -tilt * width / 2]])
    return cv2.warpAffine(level, shear, (width, strips.HEIGHT))


def _show_through(drawing: Drawing, shape: tuple[int, ...], dice: Dice) -> np.ndarray:
    ghost = np.zeros(shape, np.uint8)
    paste(ghost, drawing.ink[:, ::-1], dice.randint(-100, 30), dice.randint(-36, 12))
    return cv2.GaussianBlur(ghost, (0, 0), dice.uniform(0.7, 2)) * np.float32(dice.uniform(0.08, 0.33))
