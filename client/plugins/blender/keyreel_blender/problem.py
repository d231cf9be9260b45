"""How the add-on tells the animator that something is wrong."""
from typing import Iterable


class Problem(Exception):
    """Its text names the thing, the cause and the way out."""


def listed(names: Iterable[str]) -> str:
    """Such as "Arm, Hand, Head and 4 more"."""
    ordered = sorted(set(names))
    return ", ".join(ordered[:3]) + (f" and {len(ordered) - 3} more" if len(ordered) > 3 else "")
