"""Random streams named by what they are for.

Every draw comes from a seed derived from its purpose, such as (seed, "prune", user). No result then
depends on the order of the work, on how it is divided, or on where it was interrupted.
"""

import hashlib
import json
import random


def derive_seed(*purpose: str | int) -> int:
    digest = hashlib.sha256(json.dumps(purpose).encode()).digest()
    return int.from_bytes(digest[:7])


def seeded(*purpose: str | int) -> random.Random:
    return random.Random(derive_seed(*purpose))
