"""The model as the paper describes it, one turn and one word at a time: the tests' oracle.

It shares only the names of the weights with the real one.
"""

from itertools import pairwise

import torch

from ownwords.corpus.vocabulary import END, OWN, PARTNER


def examples(stream, both_speakers=False):
    """(history, reply) for each turn; the history ends with the mark of who speaks."""
    stream = [int(word) for word in stream]
    marks = [at for at, word in enumerate(stream) if word in (OWN, PARTNER)] + [len(stream)]
    return [
        (stream[: at + 1], stream[at + 1 : following])
        for at, following in pairwise(marks)
        if both_speakers or stream[at] == OWN
    ]


def lstm_cell(weights, name, inputs, hidden, cell):
    sums = weights[f"{name}.weight_ih"] @ inputs + weights[f"{name}.bias_ih"]
    sums = sums + weights[f"{name}.weight_hh"] @ hidden + weights[f"{name}.bias_hh"]
    enter, forget, candidate, leave = sums.chunk(4)
    cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
    return leave.sigmoid() * cell.tanh(), cell


def encode(weights, history):
    states, layer = [weights["words.weight"][word] for word in history], 0
    while f"encoder.{layer}.weight_ih" in weights:
        hidden = cell = torch.zeros_like(states[0])
        for at, inputs in enumerate(states):
            hidden, cell = lstm_cell(weights, f"encoder.{layer}", inputs, hidden, cell)
            states[at] = hidden
        layer += 1
    return torch.stack(states)


def linear(weights, name, inputs):
    return weights[f"{name}.weight"] @ inputs + weights[f"{name}.bias"]


def private_output(weights, word, before):
    reads_word = weights["private.0.weight"].shape[1] > len(before)
    values = torch.cat([word, before]) if reads_word else before
    for layer in (0, 2, 4):
        values = linear(weights, f"private.{layer}", values).relu()
    return linear(weights, "private.6", values).tanh()


def turn_losses(weights, history, reply):
    memory = encode(weights, history)
    hidden, cell, losses = memory[-1], torch.zeros_like(memory[-1]), []
    for previous, target in zip([history[-1], *reply], [*reply, END], strict=True):
        word, before = weights["words.weight"][previous], hidden
        hidden, cell = lstm_cell(weights, "decoder", word, hidden, cell)
        attended = (memory @ (weights["attention.query.weight"] @ hidden)).softmax(0) @ memory
        output = linear(weights, "attention.join", torch.cat([hidden, attended])).tanh()
        if "gate.weight" in weights:
            private = private_output(weights, word, before)
            gates = linear(weights, "gate", torch.cat([output, private])).sigmoid()
            output = gates[: len(output)] * output + gates[len(output) :] * private
        losses.append(-linear(weights, "words", output).log_softmax(0)[target])
    return torch.stack(losses)


def losses(weights, streams, both_speakers=False, turn_losses=turn_losses):
    turns = [turn for stream in streams for turn in examples(stream, both_speakers)]
    return torch.cat([turn_losses(weights, *turn) for turn in turns])
