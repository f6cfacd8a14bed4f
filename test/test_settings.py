import pytest

from cow_nav.errors import CowNavError
from cow_nav.settings import Settings, load_settings, robot_names

CLEAN = "radius: 0.2\nheight: 1.0\ncmd_vel_topic: /base/cmd_vel\n"


def load(tmp_path, content):
    path = tmp_path / "mon robot é.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(str(path))


@pytest.mark.parametrize("name", robot_names())
def test_only_the_default_robot_is_simulated(name):
    assert load_settings(name).simulated == (name == "sim")


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("1.0", "1"),
        CLEAN.replace("0.2", "'2e-1'  # mètres"),
        "---\n" + CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, typed):
    assert load(tmp_path, typed) == load(tmp_path, CLEAN) != Settings()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("raduis: 0.2", "no setting 'raduis'. The nearest is radius"),
        ("radius: 18", "radius is '18'.*less than or equal to 1"),
        ("radius: 0,2", "radius is '0,2'"),
        ("radius: nan", "radius is 'nan'"),
        ("radius: 0.2\nradius: 0.3", "line 2: radius is set twice"),
        ("robot:\n  radius: 0.2", "line 1.*no nesting"),
        ("cmd_vel_topic: cmd vel", "not a valid ROS name"),
        ("localizer: clip", "'owl', 'clip-grad' or 'multiscale'"),
        ("radius: [", "Cannot read"),
        ("", "setting: value"),
        ("#" * 70_000, "over 64 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, typed, cause):
    with pytest.raises(CowNavError, match=cause):
        load(tmp_path, typed)


def test_a_simulated_run_keeps_even_absolute_topics_in_its_namespace():
    assert Settings(namespace="a").topic("/cmd_vel") == "/cmd_vel"
    assert Settings(namespace="/a").topic("cmd_vel") == "/a/cmd_vel"
    assert Settings(namespace="a", simulated=True).topic("/cmd_vel") == "/a/cmd_vel"
