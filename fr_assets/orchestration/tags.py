"""The tags by which our own runs are known, beside those of the sensors."""

# Its value is the command's name.
COMMAND_TAG = "fr-assets/command"
PURGE_TAG = "fr-assets/purge"
# The sensor whose runs write only to slow stores.
SLOW_SENSOR = "slow_stores"
