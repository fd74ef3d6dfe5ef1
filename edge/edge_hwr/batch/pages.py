"""Each leaf's page, from wherever it is to be had quickest: a page folder, the journal or the reader."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from edge_hwr.batch.inputs import Leaf
from edge_hwr.batch.ledger import Journal
from edge_hwr.errors import InputError
from edge_hwr.images import Picture
from edge_hwr.page import Page
from edge_hwr.pipeline import read_ahead
from edge_hwr.settings import Settings, fingerprint
from edge_hwr.store import Store

if TYPE_CHECKING:
    from edge_hwr.reader import Reader


@dataclass
class Pages:
    settings: Settings
    line: bool = False
    again: bool = False  # read kept pages anew, unless these settings read them last
    journal: Journal | None = None
    changed: set[Store] = field(default_factory=set, init=False)
    _reader: "Reader | None" = field(default=None, init=False)

    def key(self, leaf: Leaf) -> str:
        """Stays the same for as long as the leaf's page does."""
        if leaf.kept:
            store, record = leaf.kept
            return fingerprint(str(record.picture.absolute()), store.record(record.id).revision)
        return fingerprint(str(leaf.path.absolute()), leaf.index, leaf.stamp, self.line, self.settings.key)

    def is_stale(self, leaf: Leaf) -> bool:
        return bool(self.again and leaf.kept and leaf.kept[1].state.get("read_with") != self.settings.key)

    def of(self, leaves: list[Leaf], report: Callable[[InputError], None]) -> Generator[Page | None, None, None]:
        """None for a leaf whose picture is bad, unless a page folder has its text."""
        unread = [self.is_stale(leaf) if leaf.kept else self.key(leaf) not in (self.journal or ()) for leaf in leaves]
        todo = (leaf for leaf, wanted in zip(leaves, unread, strict=True) if wanted)
        with closing(read_ahead(todo, self._read)) as readings:
            for leaf, wanted in zip(leaves, unread, strict=True):
                reading = next(readings) if wanted else None
                if isinstance(reading, InputError):
                    report(reading)
                    reading = None
                if leaf.kept:
                    store, record = leaf.kept
                    if reading:
                        state = store.record(record.id).state | {"read_with": self.settings.key}
                        store.replace(record.id, reading, state=state)
                        self.changed.add(store)
                    yield store.page(record.id)
                else:
                    yield self.journal.page(self.key(leaf)) if self.journal and not wanted else reading

    def _read(self, leaf: Leaf, picture: Picture) -> Page:
        self._reader = self._reader or self.settings.reader()
        return self._reader.read_line(picture) if self.line else self._reader.read(picture)
