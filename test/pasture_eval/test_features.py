import time

import numpy as np

from pasture_eval.running.features import FeatureCache


class Model:
    calls = 0

    def __call__(self, image):
        self.calls += 1
        busy_until = time.process_time() + 0.02
        while time.process_time() < busy_until:
            pass
        return [image / 3]


def test_a_frame_goes_through_each_model_once(tmp_path):
    model, frame = Model(), np.arange(6.0)
    first = FeatureCache(tmp_path, 10**6).wrap("owl", model)(frame)
    cache = FeatureCache(tmp_path, 10**6)
    assert np.array_equal(cache.wrap("owl", model)(frame), first)
    assert (model.calls, cache.hits) == (1, 1)
    cache.wrap("clip", model)(frame)
    cache.wrap("owl", model)(frame.reshape(2, 3))
    assert model.calls == 3


def test_a_hit_is_timed_at_what_it_first_cost(tmp_path):
    cache = FeatureCache(tmp_path, 10**6)
    run = cache.wrap("owl", Model())
    run(np.zeros(3))
    before = time.process_time() + cache.seconds_saved
    run(np.zeros(3))
    assert time.process_time() + cache.seconds_saved - before >= 0.02


def test_the_cache_keeps_to_its_size(tmp_path):
    run = FeatureCache(tmp_path, 10**6).wrap("owl", lambda image: [image])
    for number in range(40):
        run(np.full(20_000, float(number)))
    assert 0 < sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 10**6
