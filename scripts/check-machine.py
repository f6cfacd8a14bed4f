"""Stops the set-up before it downloads anything, if it could not work on this machine."""

import os
import platform
import shutil
import sys

NEEDED_GB = 10

if sys.platform != "linux":
    sys.exit("cow_nav runs on Linux. On Windows, use WSL 2.")
if not (3, 10) <= sys.version_info[:2] <= (3, 12):
    found = platform.python_version()
    sys.exit(f"Python 3.10 to 3.12 is needed, not {found}. Try `make PYTHON=python3.12 ...`.")
if platform.machine() != "x86_64" and "ROS_DISTRO" not in os.environ:
    sys.exit("The rclpy wheels are for x86-64 only. Install ROS 2, and source it first.")
if (free := shutil.disk_usage(".").free / 1e9) < NEEDED_GB:
    sys.exit(f"The set-up needs {NEEDED_GB} GB of disk, and {free:.1f} GB are free.")
