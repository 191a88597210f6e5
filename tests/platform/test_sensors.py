"""A sensor starts a run when there is work, and gives up on work that keeps failing."""

import dagster as dg
import pytest

from fr_assets.sensors.work import Retries, Work, work_sensor


@dg.asset
def broken():
    raise ValueError("as always")


def tick(instance, work, pause=0):
    sensor = work_sensor("watch", "", lambda: work, broken, 1, Retries(2, pause))
    definitions = dg.Definitions(assets=[broken], sensors=[sensor])
    result = sensor(dg.build_sensor_context(instance=instance, definitions=definitions))
    if isinstance(result, dg.RunRequest):
        dg.materialize([broken], instance=instance, tags=result.tags, raise_on_error=False)
    return result


def test_work_is_tried_a_bounded_number_of_times_until_it_changes():
    work = Work([broken.key], "the same")
    with dg.DagsterInstance.ephemeral() as instance:
        assert tick(instance, Work()).skip_message == "Everything is up to date."
        assert isinstance(tick(instance, work), dg.RunRequest)
        assert "last attempt failed" in tick(instance, work, pause=3600).skip_message
        assert isinstance(tick(instance, work), dg.RunRequest)
        with pytest.raises(dg.Failure, match="failed 2 times"):
            tick(instance, work)
        assert isinstance(tick(instance, Work([broken.key], "another file")), dg.RunRequest)
