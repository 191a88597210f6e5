"""CentralNotice's names for the two parts of a status code, each in the order of its numbers from 0."""

STATUSES = """
    campaign_not_chosen campaign_chosen banner_canceled no_banner_available banner_chosen banner_loaded_but_hidden
    banner_shown banner_loader_error choice_data_stale
""".split()
REASONS = """
    other close waitdate waitimps waiterr belowMinEdits viewLimit seen-fullscreen cookies-disabled donate cookies seen
    empty waitnorestart waitnostorage namespace noStorage requestedBannerNotAvailable jsonParamError
    bannerSequenceEmptyStep bannerSequenceAllStepsSkipped userOptOut waitdaily
""".split()

# As text, which every engine can bind and `split_part` can index.
STATUS_NAMES = {"statuses": ",".join(STATUSES), "reasons": ",".join(REASONS)}
