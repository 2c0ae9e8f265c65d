"""The one decoder: an LSTM language model that is conditioned on the history."""

import torch
from torch import Tensor, nn

from ensemble.resources.vocabulary import END, PAD, UNKNOWN

from .attention import IMPOSSIBLE, CopyAttention
from .encoders import Memory

State = tuple[Tensor, Tensor]
_CHUNK = 768


class Decoder(nn.Module):
    def __init__(
        self, words: int, embedding: int, encoder: int, size: int, dropout: float, copies: bool
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, embedding)  # also the encoder's, and the output layer
        nn.init.normal_(self.embedding.weight, std=embedding**-0.5)
        self.bias = nn.Parameter(torch.zeros(words))
        self.dropout = nn.Dropout(dropout)
        self.condition = nn.Linear(encoder, 2 * embedding)
        self.lstm = nn.LSTM(embedding, size, batch_first=True)
        self.readout = nn.Linear(size, embedding)
        self.norm = nn.LayerNorm(embedding)
        self.copying = CopyAttention(embedding, encoder, size) if copies else None

    def embed(self, words: Tensor) -> Tensor:
        known = words.masked_fill(words >= len(self.bias), UNKNOWN)
        vectors: Tensor = self.embedding(known) * self.embedding.embedding_dim**0.5
        return vectors

    def likelihood(self, target: Tensor, memory: Memory) -> Tensor:
        """The log-probability of each token of `target`, (batch, steps), and 0 for padding."""
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=END)
        features, copy_scores, _ = self._read(previous, memory, None)
        present = target != PAD
        copied = target[..., None] == memory.words[:, None]  # (batch, steps, source)
        # In chunks, whose scores for the whole vocabulary stay in the processor's cache.
        chunks = (each[present].split(_CHUNK) for each in (target, features, copy_scores, copied))
        chances = torch.cat([self._chance(*chunk) for chunk in zip(*chunks, strict=True)])
        return chances.new_zeros(target.shape).masked_scatter(present, chances)

    def step(self, previous: Tensor, memory: Memory, state: State | None) -> tuple[Tensor, State]:
        """The log-probabilities of the word after `previous`: (batch, words + source)."""
        features, copy_scores, state = self._read(previous[:, None], memory, state)
        slots = self._slots(features[:, 0], copy_scores[:, 0])
        if self.copying:
            # The chances of all ways to say one word are pooled under that word's number.
            size = len(self.bias)
            same = memory.words[:, :, None] == memory.words[:, None]
            copied = slots[:, None, size:].float().masked_fill(~same, IMPOSSIBLE).logsumexp(dim=-1)
            slots[:, size:] = IMPOSSIBLE
            pooled = torch.logaddexp(slots.gather(1, memory.words).float(), copied)
            slots.scatter_(1, memory.words, pooled.to(slots))
        return slots, state

    def _read(
        self, previous: Tensor, memory: Memory, state: State | None
    ) -> tuple[Tensor, Tensor, State]:
        """Features (batch, steps, embedding), and scores for copying (batch, steps, source)."""
        before, after = self.condition(self.dropout(memory.summary))[:, None].chunk(2, dim=-1)
        inputs = self.dropout(self.embed(previous)) + before
        if self.copying:
            inputs = inputs + self.copying.selective_read(previous, memory)
        hidden, after_last = self._step(inputs, state) if state else self.lstm(inputs)
        features, copy_scores = self.readout(hidden) + after, hidden[..., :0]
        if self.copying:
            attended, copy_scores = self.copying(hidden, memory)
            features = features + attended
        return self.dropout(self.norm(features)), copy_scores, after_last

    def _step(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """One step as a cell: the whole-sequence kernel rearranges its weights at every call."""
        [weights] = self.lstm.all_weights
        hidden, cell = torch.lstm_cell(inputs[:, 0], (state[0][0], state[1][0]), *weights)
        return hidden[:, None], (hidden[None], cell[None])

    def _chance(self, words: Tensor, features: Tensor, scores: Tensor, copied: Tensor) -> Tensor:
        """A word may be generated, or copied from any place where the query has it (equation 4)."""
        slots, words, size = self._slots(features, scores), words[:, None], len(self.bias)
        generated = (words < size) | ~copied.any(dim=1, keepdim=True)
        rows = torch.arange(len(words), device=words.device)[:, None]
        places = torch.arange(size, slots.shape[1], device=words.device).expand_as(copied)
        ways = slots[rows, torch.cat([words.masked_fill(words >= size, UNKNOWN), places], dim=1)]
        possible = torch.cat([generated, copied], dim=1)
        return ways.float().masked_fill(~possible, IMPOSSIBLE).logsumexp(dim=1)

    def _slots(self, features: Tensor, copy_scores: Tensor) -> Tensor:
        """Generating and copying compete in one softmax (equations 5 and 6)."""
        scores = nn.functional.linear(features, self.embedding.weight, self.bias)
        if self.copying:
            scores = torch.cat([scores, copy_scores], dim=-1)
        return scores.log_softmax(dim=-1)
