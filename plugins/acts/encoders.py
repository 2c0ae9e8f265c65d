"""Step 1: from sentences to vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from ensemble.dialogue import Language
from ensemble.errors import BotError
from ensemble.resources.adapters import ARCHITECTURES, adapted, through
from ensemble.resources.encoder import Encoder
from ensemble.resources.vocabulary import END, Vocabulary
from ensemble.resources.word_vectors import WordVectors
from ensemble.text.tokens import tokenise

_EMBEDDING = 96  # as the bots' word2vec
_HIDDEN = 128
_TUNED_LAYERS = 3
_BYTES = 240  # about as many as the transformer reads


class Lstm(nn.Module):
    """A sentence's vector is the last state in each direction."""

    def __init__(self, vocabulary: Vocabulary, language: Language, bidirectional: bool) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.language = language
        self.size = _HIDDEN * (1 + bidirectional)
        self.embedding = nn.Embedding(len(vocabulary), _EMBEDDING)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(_EMBEDDING, _HIDDEN, bidirectional=bidirectional, batch_first=True)

    @torch.no_grad()
    def start_from(self, vectors: WordVectors) -> None:
        known = dict(zip(vectors.vocabulary, vectors.vectors, strict=True))
        for row, word in zip(self.embedding.weight, self.vocabulary.words, strict=True):
            if word in known:
                row.copy_(torch.tensor(known[word]))

    def forward(self, sentences: Sequence[str]) -> Tensor:
        rows = [[*self.vocabulary.encode(tokens(s, self.language)), END] for s in sentences]
        padded = pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
        embedded = self.dropout(self.embedding(padded.to(self.embedding.weight.device)))
        lengths = torch.tensor(list(map(len, rows)))
        _, (last, _) = self.lstm(pack_padded_sequence(embedded, lengths, True, False))
        return self.dropout(last.transpose(0, 1).flatten(1))  # type: ignore[no-any-return]


class Transformer(nn.Module):
    """The frozen lower half of a pretrained encoder, and tuned copies of its next layers."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        if encoder.architecture not in ARCHITECTURES:
            raise BotError(f"The tagger cannot tune a {encoder.architecture}: use an LSTM.")
        self.encoder = encoder
        self.size = encoder.size
        self.layers = adapted(encoder.upper_layers()[:_TUNED_LAYERS])
        self.norm = nn.LayerNorm(self.size)
        self.dropout = nn.Dropout(0.1)

    def forward(self, sentences: Sequence[str]) -> Tensor:
        order, vectors = [], []
        for rows, hidden, present in self.encoder.halfway(list(map(_clipped, sentences))):
            hidden = through(self.layers, hidden, present[:, None]) * present[..., None]
            order += rows
            vectors.append(hidden.sum(dim=1) / present.sum(dim=1, keepdim=True))
        pooled = torch.cat(vectors)[torch.tensor(order).argsort()]
        return self.dropout(self.norm(pooled))  # type: ignore[no-any-return]


def tokens(sentence: str, language: Language) -> list[str]:
    return tokenise(_clipped(sentence).lower(), language)


def _clipped(sentence: str) -> str:
    """A long sentence without its middle: the act shows at its start, or at its end."""
    if len(data := sentence.encode()) <= _BYTES:
        return sentence
    return (data[: _BYTES // 2] + b" " + data[-_BYTES // 2 :]).decode(errors="ignore")
