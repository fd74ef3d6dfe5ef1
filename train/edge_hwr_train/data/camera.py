"""What pen, paper, light and a camera do to clean ink, on a line or a page alike."""

import cv2
import numpy as np

from edge_hwr_train.data.dice import Dice


def vary_pen(ink: np.ndarray, dice: Dice) -> np.ndarray:
    kind = dice.random()
    if kind < 0.3:
        nib = np.ones(dice.choice(((2, 2), (2, 2), (1, 2), (2, 1), (3, 2), (1, 3), (3, 3))), np.uint8)
        return cv2.dilate(ink, nib)
    if kind < 0.55:  # a blend, so that hairlines fade but do not vanish
        share = dice.uniform(0.5, 0.85)
        return cv2.addWeighted(cv2.erode(ink, np.ones((2, 2), np.uint8)), share, ink, 1 - share, 0)
    if kind < 0.67:  # even, as from a felt pen
        return cv2.addWeighted(cv2.GaussianBlur(ink, (3, 3), 0.7), dice.uniform(1.5, 3), ink, 0, -dice.uniform(20, 70))
    return ink


def vary_pressure(ink: np.ndarray, size: float, dice: Dice) -> np.ndarray:
    """Ink as float32, with pale stretches or a pencil's grain."""
    shade = ink.astype(np.float32)
    if dice.chance(0.5):
        pressure = dice.clouds(len(ink), ink.shape[1], size * dice.log_uniform(0.7, 12))
        shade *= np.clip(0.9 + dice.uniform(0.05, 0.28) * pressure, 0.25, 1)
    if dice.chance(0.2):
        shade *= np.clip(0.85 + dice.uniform(0.1, 0.3) * dice.noise(*ink.shape), 0.15, 1)
    return shade


def fade(shade: np.ndarray, size: float, dice: Dice) -> np.ndarray:
    """Old ink: hairlines all but gone, the rest patchy, and little stronger than the paper's fibres."""
    height, width = shade.shape
    body = cv2.GaussianBlur(shade, (0, 0), dice.uniform(0.6, 1.1))
    left = np.clip(0.7 + dice.uniform(0.1, 0.3) * dice.clouds(height, width, size * dice.log_uniform(1, 6)), 0.3, 1)
    fibres = dice.clouds(height, width, dice.uniform(1.2, 3)) + dice.noise(height, width)
    return shade * np.sqrt(body / max(body.max(), 1)) * left + dice.uniform(2, 8) * fibres


def on_paper(shade: np.ndarray, dice: Dice) -> np.ndarray:
    contrast = dice.uniform(0.1, 0.35) if dice.chance(0.2) else dice.uniform(0.35, 1)
    paper = dice.uniform(150, 250) if dice.chance(0.85) else dice.uniform(70, 150)
    gray = paper - shade * (paper * contrast / 255)
    if dice.chance(0.4):
        gray += dice.clouds(len(gray), gray.shape[1], dice.log_uniform(1.5, 20)) * (
            paper * contrast * dice.uniform(0.005, 0.05)
        )
    return gray


def photograph(gray: np.ndarray, size: float, dice: Dice) -> np.ndarray:
    """A float32 scene as a camera gives it. `size` is the writing's, which the blur must leave legible."""
    height, width = gray.shape
    contrast = float(np.ptp(gray[::2, ::2]))
    if dice.chance(0.3):
        shadow = np.clip(dice.clouds(height, width, dice.uniform(80, 400)) * dice.log_uniform(0.5, 20), 0, 1)
        gray = gray * (1 - dice.uniform(0.1, 0.55) * shadow)
    if dice.chance(0.3):
        blur = min(size, 10) * dice.uniform(0.05, 0.17)
        gray = cv2.GaussianBlur(gray, (0, 0), blur * dice.uniform(0.5, 1.2), sigmaY=blur * dice.uniform(0.5, 1.2))
    if size > 3 and dice.chance(0.25):
        zoom = dice.uniform(max(2.6 / size, 0.3), 0.9)
        gray = cv2.resize(cv2.GaussianBlur(gray, (0, 0), 0.3 / zoom), None, fx=zoom, fy=zoom)
    if dice.chance(0.15):  # phones sharpen
        gray = cv2.addWeighted(gray, 2, cv2.GaussianBlur(gray, (0, 0), 1.5), -1, 0)
    grain = min(dice.log_uniform(0.4, 6), 0.5 + 0.04 * contrast) if dice.chance(0.6) else 0
    picture = cv2.addWeighted(gray, 1, dice.noise(*gray.shape), grain, 0, dtype=cv2.CV_8U)
    if dice.chance(0.2):
        packed = cv2.imencode(
            ".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, dice.randint(25 if contrast > 70 else 65, 90))
        )[1]
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(picture, (width, height))
