"""The one error that is meant for the user."""

from core.language import Message


class Refusal(Exception):
    """Input that cannot be used. Its message names the cause and the way out."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason
