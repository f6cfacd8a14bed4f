from pathlib import Path

from setuptools import find_packages, setup

ROS_WHEELS = Path(__file__).with_name("requirements") / "ros-wheels.txt"

setup(
    name="cow_nav",
    version="0.1.0",
    description="Sends a mobile robot to find an object described in words.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["cow_nav*", "pasture_eval*"]),
    package_data={"": ["*.txt", "*.csv", "*.html", "*.yaml"], "cow_nav": ["config/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/cow_nav"]),
        ("share/cow_nav", ["package.xml"]),
        ("share/cow_nav/launch", ["launch/search.launch.py"]),
        ("lib/cow_nav", ["scripts/cow-nav"]),
    ],
    install_requires=[
        "diskcache",
        "filelock",
        "imageio-ffmpeg",
        "jinja2",
        "mujoco",
        "numpy",
        "onnx",
        "onnxruntime",
        "open-clip-torch>=4.3,<5",
        "opencv-python-headless",
        "pillow",
        "platformdirs",
        "pydantic>=2.7",
        "pyyaml",
        "rich",
        "rosbags",
        "scikit-image",
        "scipy",
        "shapely>=2",
        "tokenizers",
        "torch",
        "transformers>=5.20,<6",
        "transforms3d",
        "trimesh",
        "typer",
    ],
    extras_require={
        "cluster": ["distributed"],
        "ros-wheels": ROS_WHEELS.read_text(),
        "dev": [
            "distributed",
            "hypothesis",
            "import-linter",
            "mypy",
            "psutil",
            "pytest",
            "ruff",
            "types-pyyaml",
        ],
    },
    entry_points={
        "console_scripts": ["cow-nav = cow_nav.cli:app", "pasture-eval = pasture_eval.cli:app"]
    },
)
