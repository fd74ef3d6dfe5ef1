import numpy as np

from edge_hwr import detection
from edge_hwr.bundle import Bundle
from edge_hwr.ink import Pyramid


def test_a_page_seen_in_pieces_has_the_lines_of_the_whole(draw_page, monkeypatch):
    page = Pyramid(draw_page(["We left the house early and walked to the river"] * 9))
    detector = detection.Detector(Bundle.load(), 1)

    def ends():
        return sorted(
            (track.centre[[0, -1], ::-1].ravel().tolist()) for track in detector.tracks(detector.glance(page), 1)
        )

    monkeypatch.setattr(detection, "WHOLE_PIXELS", np.inf)
    whole = ends()
    detector.release()
    monkeypatch.setattr(detection, "WHOLE_PIXELS", 0)
    monkeypatch.setattr(detection, "TILE", 200)
    assert len(whole) == 9
    np.testing.assert_allclose(ends(), whole, atol=8)
