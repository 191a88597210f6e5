"""The files that the Wikistats scripts wrote, from the lake."""
