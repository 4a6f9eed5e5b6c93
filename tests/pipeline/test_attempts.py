import time

import pytest

from ownwords.pipeline import attempts


def test_an_attempt_that_never_ended_still_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "SECONDS_BETWEEN_NOTES", 0.01)

    def interrupted():
        with attempts.timed(tmp_path):
            while not (tmp_path / "attempts.json").exists():
                time.sleep(0.01)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    with attempts.timed(tmp_path) as found:
        pass
    first, second = found
    assert first["began"] < first["began"] + first["seconds"] < second["began"]
