"""The methods and settings of the persona study, in the order of the report's tables."""

from ownwords.corpus.episodes import Setting
from ownwords.methods.method import Method

SEQ2SEQ = "ownwords.models.seq2seq:Seq2Seq"
CMAML = "ownwords.models.cmaml:Cmaml"
ALL = ("",)

METHODS = {
    "seq2seq": Method("One LSTM encoder and decoder with attention for everyone", SEQ2SEQ),
    "seq2seq-f": Method("seq2seq, fine-tuned on the user's dialogues", SEQ2SEQ, ALL),
    "cmaml": Method(
        "A private network pruned for each user, under MAML", CMAML, ALL, meta=True, pruned=True
    ),
}

SETTINGS = {"full": Setting()}
