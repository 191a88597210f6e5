"""Made-up campaigns, as the series that the rule sees."""

import numpy as np

from fr_assets.pipelines.fundraising.stops.series import Series

DAY = 96
# The share of the peak, by the angle of the day from the busiest hour.
RHYTHMS = {
    "many countries": lambda angle: (1 + 0.5 * np.cos(angle)) / 1.5,
    "one country": lambda angle: 0.02 + 0.98 * ((1 + np.cos(angle)) / 2) ** 2,
    "short dusk": lambda angle: np.maximum(0.03, np.cos(angle)),
}


def shown(rng, peak, rhythm, days, unevenness=0.15):
    """The mean impressions of each slot: a rhythm, quiet weekends, good and bad days, and noise."""
    slots = np.arange(round(days * DAY))
    daily = RHYTHMS[rhythm](2 * np.pi * (slots - rng.integers(DAY)) / DAY)
    day = (slots + rng.integers(7 * DAY)) / DAY
    by_day = np.where(day % 7 >= 5, 0.65, 1) * np.interp(day, np.arange(40), rng.lognormal(0, 0.2, 40))
    return peak * daily * by_day * rng.gamma(unevenness**-2, unevenness**2, len(slots))


def giving(rng, slots):
    """Gifts per impression, with a daily rhythm of their own: nine times as many at the best hour as at the worst."""
    return 0.005 * (1 + 0.8 * np.cos(2 * np.pi * (np.arange(slots) - rng.integers(DAY)) / DAY))


def logged(rng, means, one_in=1):
    share = np.ones(len(means)) / one_in
    return Series(np.arange(len(means)), rng.poisson(means * share).astype(float), share)


def given(rng, means, gifts_per_impression, one_in=1):
    """Gifts, against the impressions as a sample tells them."""
    impressions = rng.poisson(means / one_in) * float(one_in)
    gifts = rng.poisson(means * gifts_per_impression).astype(float)
    return Series(np.arange(len(means)), gifts, impressions).where(impressions > 0)


def beacons(rng, views, sending=0.7, pages=5):
    """Against page views. A visit has so many pages on average, and sends a beacon for all of them or for none."""
    visits = rng.poisson(views / pages * np.array([[sending], [1 - sending]]))
    sent, blocked = (visits + (visits > 0) * rng.negative_binomial(np.maximum(visits, 1), 1 / pages)).astype(float)
    return Series(np.arange(len(views)), sent, sent + blocked).where(sent + blocked > 0)
