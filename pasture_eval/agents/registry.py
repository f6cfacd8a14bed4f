"""From a name on the command line to an agent."""

import importlib
from collections.abc import Mapping
from typing import Any

from cow_nav.errors import CowNavError
from pasture_eval.interface import Agent
from pasture_eval.protocol import AGENTS


def make_agent(name: str, arguments: Mapping[str, Any]) -> Agent:
    path, preset = AGENTS.get(name, (name, {}))
    module, _, attribute = path.partition(":")
    if not (module and attribute):
        raise CowNavError(
            f"There is no agent {name!r}. Choose from {', '.join(AGENTS)}, or give module:Class."
        )
    try:
        agent = getattr(importlib.import_module(module), attribute)(**{**preset, **arguments})
    except CowNavError:
        raise
    except Exception as error:
        raise CowNavError(
            f"The agent {name!r} cannot be made: {type(error).__name__}: {error}"
        ) from None
    if not all(callable(getattr(agent, method, None)) for method in ("reset", "act")):
        raise CowNavError(f"The agent {name!r} needs the methods reset(task) and act(observation).")
    return agent
