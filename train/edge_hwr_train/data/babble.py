"""New words for a hand to write, drawn from a model's own character statistics, so that adapting needs no corpus."""

from dataclasses import dataclass
from math import exp

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.language import Language
from edge_hwr_train.data.dice import Dice

OPENING_WORDS = 2  # dropped, since sentences all begin alike
LONGEST = 80  # characters
SAMPLE = 3000  # characters of the owner's text that choose the language


@dataclass(frozen=True)
class Babble:
    language: Language
    characters: str

    @classmethod
    def like(cls, text: str, bundle: Bundle) -> "Babble | None":
        """In the language of `text`, and with its letters only. None if the bundle has no language."""
        languages = [Language.of(bundle, code) for code in bundle.languages]
        if not languages:
            return None
        characters = sorted({one for one in text if one.islower() or one in ",.'-"} & set(bundle.alphabet))
        return cls(max(languages, key=lambda language: language.fit(text[:SAMPLE])), "".join(characters) + " ")

    def phrase(self, dice: Dice) -> str:
        state, text, words = self.language.first_state, "", OPENING_WORDS + dice.randint(2, 8)
        while text.count(" ") < words and len(text) < LONGEST:
            steps = [self.language.character(state, character) for character in self.characters]
            [index] = dice.choices(range(len(steps)), [exp(score) for _, score in steps])
            state, text = steps[index][0], text + self.characters[index]
        return " ".join(text.split()[OPENING_WORDS:])
