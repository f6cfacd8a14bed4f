"""The names of the benchmark's parts. It imports nothing, so that `--help` is quick."""

# Raise this with any change to the homes, the staging, the wording or the rules of success.
GENERATOR = 1
TITLE = "PASTURE, generated homes"

PASTURE_SPLITS = (
    *("uncommon", "appearance", "appearance_distract", "spatial", "spatial_distract"),
    *("hidden", "hidden_distract"),
)
SPLITS = (*PASTURE_SPLITS, "domain_shift", "absent")
OBJECTNAV = "objectnav"  # the one split of a user's own episode file

SUITES = {"smoke": 1, "dev": 12, "test": 30, "full": 360}  # episodes a split
DEVELOPMENT_SUITES = ("smoke", "dev")
BACKENDS = ("habitat", "mujoco")

# Each agent's class, and the arguments that its name stands for.
AGENTS: dict[str, tuple[str, dict[str, str]]] = {
    "cow-nav": ("pasture_eval.agents.product:CowNav", {}),
    **{
        f"cow-{name}": ("pasture_eval.agents.cow:Cow", {"relevancy": name})
        for name in ("owl", "grad", "patch", "ref")
    },
    "oracle": ("pasture_eval.agents.oracle:Oracle", {}),
    "shortest-path": ("pasture_eval.agents.diagnostic:ShortestPath", {}),
    "random": ("pasture_eval.agents.diagnostic:RandomWalk", {}),
}
INFORMED_AGENTS = ("oracle", "shortest-path")
