"""What one question may see."""

from collections import deque
from dataclasses import dataclass
from random import Random

from bot.chain.index import Index
from bot.chain.part import Scope
from bot.index.corpus import Corpus
from bot.index.vocabulary import Vocabulary
from bot.text import Blocklist


@dataclass(frozen=True)
class Visible:
    """A corpus as one question sees it: only `index` may show in the answer."""

    corpus: Corpus
    scope: Scope
    index: Index
    blocklist: Blocklist
    recent: deque[int]
    """Hashes of what the bot has lately said in this guild."""
    rng: Random

    @property
    def vocabulary(self) -> Vocabulary:
        return self.corpus.vocabulary

    @property
    def letters(self) -> Index:
        return self.corpus.letters.get(self.scope, self.index, self.vocabulary)
