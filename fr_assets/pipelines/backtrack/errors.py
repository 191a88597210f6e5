"""What can be wrong with a task."""

from fr_assets.resources.errors import FrAssetsError


class TaskError(FrAssetsError):
    """The cause alone, as a clause. Whoever knows the task's file puts its name in front."""
