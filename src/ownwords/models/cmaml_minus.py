"""CMAML⁻: the private network is grafted onto the shared decoder, and reads its state alone."""

from ownwords.models.cmaml import Cmaml


class CmamlMinus(Cmaml):
    reads_word = False
