"""Secrets, rate limits, and the refusal that either can end in."""

import hashlib
import hmac
import secrets


class Denied(Exception):
    """A request that the server turns down. `code` is for programs and the text for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def new_token() -> str:
    # Hex, because a token that began with a dash would read as a flag on a command line.
    return secrets.token_hex(20)


def digest(secret: str, salt: str = "") -> str:
    """All that the server keeps of a secret. No secret gives no digest."""
    data = secret.encode(errors="surrogateescape")
    return hmac.new(salt.encode(), data, hashlib.sha256).hexdigest() if data else ""


def unlocks(secret: str, kept: str, salt: str = "") -> bool:
    """Whether `kept` is the secret's digest, in constant time. Nothing unlocks an empty one."""
    return bool(kept) and hmac.compare_digest(digest(secret, salt), kept)


class TokenBucket:
    """A token bucket that holds two seconds' worth. The caller says what time it is."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._left = self._full = 2 * per_second
        self._seconds = 0.0

    def spend(self, cost: float, seconds: float) -> bool:
        """Take `cost` if anything is left. The last taking may overdraw."""
        self.charge(0, seconds)
        if self._left < 1:
            return False
        self._left -= cost
        return True

    def charge(self, cost: float, seconds: float) -> None:
        """Take `cost`, whatever is left."""
        earned = (seconds - self._seconds) * self._per_second
        self._left, self._seconds = min(self._full, self._left + earned) - cost, seconds

    def debt_seconds(self, seconds: float) -> float:
        """How long it will stay overdrawn."""
        return max(0.0, self._seconds - self._left / self._per_second - seconds)
