"""The exception for a broken or failed task."""

from fr_assets.resources.errors import FrAssetsError


class TaskError(FrAssetsError):
    """The message is only the cause, as a clause. The caller adds the name of the task's file."""
