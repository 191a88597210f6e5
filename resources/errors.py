"""Failures that are told to the user in one sentence, with the remedy and without a password."""


class FrAssetsError(Exception):
    """Something failed for a reason that the user can act on."""


class UsageError(FrAssetsError):
    """A command, query or setting is wrong."""


class DeclarationError(FrAssetsError):
    """A pipeline is declared in a way that cannot work. The message is a clause, to follow the pipeline's name."""


class StoreError(FrAssetsError):
    """A store cannot be reached, or cannot be used as it is."""


class DamageError(StoreError):
    """A file of the lake does not hold what the ledger says."""
