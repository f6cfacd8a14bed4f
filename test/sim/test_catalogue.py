from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cow_nav.errors import CowNavError
from cow_nav.sim.catalogue import assets, categories, variants
from cow_nav.sim.generator import generate_home
from cow_nav.sim.mesh import all_triangles, bounds
from cow_nav.sim.models import load_model
from cow_nav.sim.pack import FOLDER_VARIABLE, pack_model
from cow_nav.sim.rooms import CLUTTER, SURFACES


@pytest.mark.parametrize("content", [None, b"not a zip"])
def test_a_missing_or_damaged_pack_says_how_to_install_it(tmp_path, monkeypatch, content):
    if content:
        (tmp_path / "Scopia.sh3f").write_bytes(content)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(CowNavError, match="apt install sweethome3d-furniture"):
        generate_home(0)


def test_every_asset_is_in_the_pack_at_a_household_size():
    assert all(0.05 < max(asset.size) < 2.5 for asset in assets().values())


def test_rooms_ask_only_for_what_the_catalogue_has():
    assert set().union(*CLUTTER.values()) <= set(categories("small"))
    assert set(SURFACES) <= set(categories("furniture"))


def test_there_is_enough_variety_for_a_benchmark():
    varied = [c for c in categories("small") if len({a.color for a in variants(c)}) > 1]
    assert len(varied) >= 12
    assert len(categories("uncommon")) >= 24


def test_the_mesh_cache_survives_racing_writers_and_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model = pack_model(variants("nightstand")[0].model)
    with ThreadPoolExecutor() as pool:
        loads = list(pool.map(load_model, [model] * 4))
    (cached,) = (tmp_path / "cow_nav" / "meshes").glob("*.npz")
    loads.append(load_model(model))
    cached.write_bytes(cached.read_bytes()[:100])
    loads.append(load_model(model))
    assert cached.stat().st_size > 100
    monkeypatch.setenv("XDG_CACHE_HOME", str(cached))  # nothing can be written under a file
    loads.append(load_model(model))
    for meshes in loads:
        np.testing.assert_array_equal(all_triangles(meshes), all_triangles(loads[0]))
    np.testing.assert_allclose(np.ptp(bounds(all_triangles(loads[0])), axis=0), model.size)
