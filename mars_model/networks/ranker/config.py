"""The sizes and switches of the network that `ranker` and `encoder` share. No torch."""

from dataclasses import dataclass

BUCKETS = {"words": 2**14, "shapes": 2**12, "letters": 2**14}  # learnt vectors of each kind of n-gram


@dataclass(frozen=True)
class RankingConfig:
    width: int = 64
    layers: int = 1
    match: int = 24  # the width of a response's comparison with a message
    products: int = 8  # learnt ones, in that comparison
    dropout: float = 0.1
    meaning_dropout: float = 0.2
    message_dropout: float = 0.3  # of a message's whole text, by which its addressee would be learnt by heart
    rare: float = 9.5  # an n-gram above this IDF gets no learnt vector
    topic_weight: float = 24  # of a response's subject in a short chat; see topic.py
    # Each of these can be turned off, to measure what it contributes.
    addresses: bool = True  # who addressed or named whom in the context
    overlap: bool = True  # words, letters and typing shapes that a response shares with a message
    coverage: bool = True  # who has used those, by their rarity; see sharing.py
    ngrams: bool = True  # learnt vectors of words and typing shapes
    letters: bool = True  # and of letter n-grams
    encoder: bool = True  # the pretrained multilingual vectors
    relations: bool = True  # learning from the pairs of messages within a context; see relations.py
    second_network: bool = True  # without relations and letters; the two outputs are averaged
    focus: bool = True  # a response also chooses which messages it is compared with
    joint: bool = True  # a response's score depends on the addressee
    names: bool = True  # a name in a response counts for that person; see names.py
