"""Run in Habitat's interpreter: habitat-lab's own metrics for scripted ObjectNav episodes."""

import json
import sys

import habitat

ACTIONS = {"f": "move_forward", "l": "turn_left", "r": "turn_right"}

episodes, scenes, scripts = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
overrides = [
    f"habitat.dataset.data_path={episodes}",
    f"habitat.dataset.scenes_dir={scenes}",
    "habitat.simulator.habitat_sim_v0.gpu_device_id=-1",
]
scores = {}
with habitat.Env(
    habitat.get_config("benchmark/nav/objectnav/objectnav_hm3d.yaml", overrides)
) as env:
    for _ in scripts:
        env.reset()
        category = env.current_episode.object_category
        for letter in scripts[category]:
            env.step(ACTIONS[letter])
        env.step("stop")
        scores[category] = {name: float(env.get_metrics()[name]) for name in ("success", "spl")}
print(json.dumps(scores))
