"""The seven models of the phrase study: which encoder, and what is shared between users."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, logsigmoid

from ownwords.corpus.batches import Batch, Layout
from ownwords.models.base import NO_DROPOUT, DialogueModel, Dropout, Shape, State
from ownwords.models.encoders import FlatEncoder, HierarchicalEncoder
from ownwords.models.perperson import Affine, Embedding
from ownwords.models.personalized import BasicDecoder, PersonalizedDecoder


class PhraseModel(DialogueModel):
    hierarchical = False
    shares_encoder = True
    shares_decoder = True
    gated = False

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self._words = shape.width, shape.words
        reading = None if self.shares_encoder else shape.users
        writing = None if self.shares_decoder else shape.users
        self.embedding = Embedding(shape.words, width, reading)
        self.encoder = (HierarchicalEncoder if self.hierarchical else FlatEncoder)(width, reading)
        self.policy = Affine(width, width, writing)
        self.decoder: BasicDecoder | PersonalizedDecoder = (
            PersonalizedDecoder(width, shape.users) if self.gated else BasicDecoder(width, writing)
        )
        self.omega = Affine(2 * width, width, writing)
        self.output = Affine(width, shape.words, writing)

    def forward(self, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """[N] the negative log-likelihood of each target, together with its true gate."""
        embedded = dropout(self.embedding.bind(batch.user)(batch.stream))
        turns = Layout.of(batch.turn_dialogue.bincount().cpu().numpy(), batch.stream.device)
        context = turns.pad(self.encoder(embedded, batch))  # [D, turns, W]
        words = embedded.flatten(0, 1).index_select(0, batch.previous)
        gates = batch.personal[:, None]

        def steps(values: Tensor) -> tuple[Tensor, ...]:
            return turns.pad(batch.by_turn.pad(values)).unbind(2)

        def real(values: list[Tensor]) -> Tensor:
            return batch.by_turn.unpad(turns.unpad(torch.stack(values, 2)))

        advance, state = self.decoder.bind(batch.user, context), self._first(batch.user, context)
        writers, odds, on = [], [], torch.zeros_like(steps(gates)[0])
        for word, gate in zip(steps(words), steps(gates), strict=True):
            state, logit = advance(state, word, on)
            writers.append(
                state[0] if logit is None else torch.where(gate, state[1], state[0])
            )  # Eq. 5
            odds += [] if logit is None else [logit]
            on = gate
        group = batch.by_dialogue
        logits = self._logits(batch.user)(group.pad(dropout(real(writers))), group.pad(words))
        losses = cross_entropy(group.unpad(logits), batch.targets, reduction="none")
        if odds:
            truth = batch.personal.to(losses.dtype)
            losses = losses + binary_cross_entropy_with_logits(
                real(odds)[:, 0], truth, reduction="none"
            )
        return losses

    def start(self, batch: Batch) -> tuple[State, State]:
        """The state begins with the gate that each word of the vocabulary would have, [T, 1, V]."""
        context = self.encoder(self.embedding.bind(batch.user)(batch.stream), batch)[:, None]
        user = batch.user[batch.turn_dialogue]
        gates = context.new_zeros(len(user), 1, self._words, dtype=torch.bool)
        return (user, context), (gates, *self._first(user, context))

    def step(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        """Each word is scored together with the gate under which it is likelier."""
        (shared, *personal), logit, proposal = self._propose(context, state, words)
        if logit is None:
            return shared, (state[0][:, :1].expand_as(shared), *proposal)
        off, on = shared + logsigmoid(-logit), personal[0] + logsigmoid(logit)
        return torch.maximum(off, on), (on > off, *proposal)

    def drawing_step(
        self, context: State, state: State, words: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, State]:
        """The gate is drawn, and then the word from the part that it opens."""
        if not self.gated:
            return self.step(context, state, words)
        (shared, personal), logit, proposal = self._propose(context, state, words)
        assert logit is not None
        on = torch.rand(logit.shape, generator=generator, device=logit.device) < logit.sigmoid()
        return torch.where(on, personal, shared), (on.expand_as(shared), *proposal)

    def _propose(
        self, context: State, state: State, words: Tensor
    ) -> tuple[list[Tensor], Tensor | None, State]:
        """The next word's log-probabilities under each part, the gate's logit, and the states."""
        (user, dialogue), word = context, self.embedding.bind(context[0])(words)
        advance, logits = self.decoder.bind(user, dialogue), self._logits(user)
        proposal, logit = advance(state[1:], word, self.gates_of(state, words)[..., None])
        return [logits(part, word).log_softmax(-1) for part in proposal[:2]], logit, proposal

    @staticmethod
    def gates_of(state: State, words: Tensor) -> Tensor:
        return state[0].gather(2, words[..., None])[..., 0]

    def _first(self, user: Tensor, context: Tensor) -> State:
        return self.decoder.first(torch.tanh(self.policy.bind(user)(context)))

    def _logits(self, user: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        omega, output = self.omega.bind(user), self.output.bind(user)
        return lambda state, word: output(omega(torch.cat([state, word], -1)))  # Eq. 1 and 2


class S2S(PhraseModel):
    shares_encoder = shares_decoder = False


class StS2S(PhraseModel):
    pass


class StES2S(PhraseModel):
    shares_decoder = False


class PtS2S(PhraseModel):
    gated = True


class Hred(S2S):
    hierarchical = True


class StHred(StS2S):
    hierarchical = True


class PtHred(PtS2S):
    hierarchical = True
