"""The exceptions. The native module makes them by name."""


class Error(Exception):
    """Anything that wavec refuses, or fails at."""

    line: int | None = None
    """Where in the source, from 1, if that is text and the cause has one place."""
    column: int | None = None


class InvalidError(Error):
    """The input or an argument is wrong."""


class UnsupportedError(Error):
    """The input may be right, but wavec cannot handle it. A host can fall back to LLVM."""


class LimitError(Error):
    """The input needs more of something than the hardware has, or than wavec allows."""


class InternalError(Error):
    """wavec's own bug."""


class FaultError(Error):
    """A kernel went wrong on the emulator."""

    kind: str
    """As `allow` spells it, such as `out-of-bounds`. Also `trap` or `step-limit`."""
