"""Both Transformers from torch's own attention, encoding each turn's history anew."""

import math

import torch
from torch.nn import functional

from ownwords.corpus.vocabulary import END, OWN, PARTNER
from ownwords.models.base import EMBEDDING_SCALE


def embed(weights, words):
    half = weights["words.weight"].shape[1] // 2
    angles = [[at / 10_000 ** (i / (half - 1)) for i in range(half)] for at in range(len(words))]
    positions = torch.tensor([[*map(math.sin, row), *map(math.cos, row)] for row in angles])
    return weights["words.weight"][words] / EMBEDDING_SCALE + positions


def part(weights, name):
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def norm(weights, name, values):
    return functional.layer_norm(values, values.shape[-1:], *part(weights, name))


def attend(weights, name, queries, sources, unseen):
    both = zip(part(weights, f"{name}.query"), part(weights, f"{name}.entries"), strict=True)
    return functional.multi_head_attention_forward(
        queries,
        sources,
        sources,
        queries.shape[-1],
        4,
        *map(torch.cat, both),
        *(None, None, False, 0.0),
        *part(weights, f"{name}.output"),
        attn_mask=unseen,
    )[0]


def stack(weights, name, words, unseen, memory=None):
    values = embed(weights, words)
    for layer in (f"{name}.layers.{number}" for number in range(2)):
        normed = norm(weights, f"{layer}.norms.0", values)
        values = values + attend(weights, f"{layer}.attentions.0", normed, normed, unseen)
        normed = norm(weights, f"{layer}.norms.1", values)
        if memory is not None:
            values = values + attend(weights, f"{layer}.attentions.1", normed, memory, None)
            normed = norm(weights, f"{layer}.norms.2", values)
        hidden = functional.linear(normed, *part(weights, f"{layer}.feed.0")).relu()
        values = values + functional.linear(hidden, *part(weights, f"{layer}.feed.2"))
    return norm(weights, f"{name}.norm", values)


def damped_attend(weights, name, queries, sources, bias):
    keys, values = functional.linear(sources, *part(weights, f"{name}.entries")).chunk(2, -1)
    queries = functional.linear(queries, *part(weights, f"{name}.query"))
    read = []
    for head, (query, key, value) in enumerate(
        zip(*(each.chunk(4, -1) for each in (queries, keys, values)), strict=True)
    ):
        query, key = (functional.rms_norm(x, x.shape[-1:], eps=0) for x in (query, key))
        read.append(functional.scaled_dot_product_attention(query, key, value, bias(head)))
    return functional.linear(torch.cat(read, -1), *part(weights, f"{name}.output"))


def damped_stack(weights, name, words, unseen, memory=None, ages=None):
    def recency(head):
        return -4 / 16 ** (head / 3) * ages[None].double()

    values = embed(weights, words)
    for layer in (f"{name}.layers.{number}" for number in range(2)):
        first, second = (f"{layer}.attentions.{number}" for number in range(2))
        normed = norm(weights, f"{layer}.norms.0", values)
        values = values + damped_attend(weights, first, normed, normed, lambda _: ~unseen) / 4
        normed = norm(weights, f"{layer}.norms.1", values)
        if memory is not None:
            values = values + damped_attend(weights, second, normed, memory, recency) / 4
            normed = norm(weights, f"{layer}.norms.2", values)
        gate, value = functional.linear(normed, *part(weights, f"{layer}.feed.0")).chunk(2, -1)
        hidden = gate * gate.sigmoid() * value
        values = values + functional.linear(hidden, *part(weights, f"{layer}.feed.2")) / 4
    if memory is None:
        return norm(weights, "encoder.norm", values)
    normed = norm(weights, "decoder.norm.0", values)
    return functional.linear(normed, *part(weights, "decoder.norm.1"))


def turn_losses(weights, history, reply, damped):
    # A position sees everything up to and including the next mark.
    marks = [at for at, word in enumerate(history) if word in (OWN, PARTNER)]
    reach = torch.tensor([min(m for m in marks if m >= at) for at in range(len(history))])
    unseen = torch.arange(len(history)) > reach[:, None]
    later = torch.ones(len(reply) + 1, len(reply) + 1, dtype=torch.bool).triu(1)
    if damped:
        ages = torch.tensor([sum(mark > end for mark in marks) for end in reach.tolist()])
        memory = damped_stack(weights, "encoder", history, unseen)
        outputs = damped_stack(weights, "decoder", [history[-1], *reply], later, memory, ages)
    else:
        memory = stack(weights, "encoder", history, unseen)
        outputs = stack(weights, "decoder", [history[-1], *reply], later, memory)
    logits = functional.linear(outputs, *part(weights, "words"))
    return functional.cross_entropy(logits, torch.tensor([*reply, END]), reduction="none")
