"""The methods and settings of the persona study, in the order of the report's tables."""

from ownwords.corpus.episodes import Setting
from ownwords.methods.method import Method

SEQ2SEQ = "ownwords.models.seq2seq:Seq2Seq"
SPEAKER = "ownwords.models.speaker:Speaker"
TRANSFORMER = "ownwords.models.damped:DampedTransformer"
PLAIN_TRANSFORMER = "ownwords.models.transformer:Transformer"  # of models stored before 0.5.0
CMAML_MINUS = "ownwords.models.cmaml_minus:CmamlMinus"
CMAML = "ownwords.models.cmaml:Cmaml"
ALL = ("",)

METHODS = {
    "seq2seq": Method("One LSTM encoder and decoder with attention for everyone", SEQ2SEQ),
    "seq2seq-f": Method("seq2seq, fine-tuned on the user's dialogues", SEQ2SEQ, ALL),
    "speaker": Method("seq2seq with user embeddings; an unseen user gets the mean", SPEAKER),
    "speaker-f": Method("speaker, fine-tuned on the user's dialogues", SPEAKER, ALL),
    "paml": Method("seq2seq under MAML", SEQ2SEQ, ALL, meta=True),
    "ataml": Method(
        "Our damped Transformer under MAML, whose decoder alone adapts",
        TRANSFORMER,
        ("decoder.",),
        meta=True,
        layers="transformer",
    ),
    "cmaml-minus": Method(
        "cmaml with a private network that reads only the decoder's state",
        CMAML_MINUS,
        ALL,
        meta=True,
        pruned=True,
    ),
    "cmaml": Method(
        "A private network pruned for each user, under MAML", CMAML, ALL, meta=True, pruned=True
    ),
    "memory": Method(
        "Ours: cmaml's model after supervised training, with a gate that copies from past replies",
        CMAML,
        memory=True,
    ),
    "memory-unrefitted": Method(
        "Control: memory with a gate that has seen training users alone",
        CMAML,
        memory=True,
        refitted=False,
        control=True,
    ),
    "cmaml-distinct": Method(
        "Ours: cmaml with the edges that matter more to this user than to others",
        CMAML,
        ALL,
        meta=True,
        pruned=True,
        edges="importance",
        control=True,
    ),
    "cmaml-random": Method(
        "Control: cmaml-distinct with edges drawn by lot",
        CMAML,
        ALL,
        meta=True,
        pruned=True,
        edges="lot",
        control=True,
    ),
    "cmaml-unpruned": Method("Control: cmaml without pruning", CMAML, ALL, meta=True, control=True),
    "paml-transformer": Method(
        "Control: paml on our damped Transformer; PAML was published on a plain one",
        TRANSFORMER,
        ALL,
        meta=True,
        layers="transformer",
        control=True,
    ),
    "retrieval": Method("Control: the user's best-matching past reply", control=True),
}

FULL = "full"
SETTINGS = {
    FULL: Setting(),
    "3-shot": Setting(shots=3),
    "10-shot": Setting(shots=10),
    "15-shot": Setting(shots=15),
    "similar": Setting(tasks="similar", share=0.1),
    "dissimilar": Setting(tasks="dissimilar", share=0.1),
}
