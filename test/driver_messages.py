"""Messages as drivers make them, from `rosbags`' types, so that these tests need no ROS."""

import numpy as np
from rosbags.typesys import Stores, get_typestore
from transforms3d.quaternions import mat2quat

STORE = get_typestore(Stores.ROS2_HUMBLE)


def make(kind, *fields):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields)


def header(stamp=0.0, frame="optical"):
    return make(
        "std_msgs/Header",
        make("builtin_interfaces/Time", *divmod(round(stamp * 1e9), 10**9)),
        frame,
    )


def image(pixels, encoding, stamp=0.0, frame="optical", padding=0):
    rows = np.pad(
        np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding))
    )
    big_endian = int(pixels.dtype.byteorder == ">")
    layout = *pixels.shape[:2], encoding, big_endian, rows.shape[1]
    return make("sensor_msgs/Image", header(stamp, frame), *layout, rows.ravel())


def compressed(data, kind):
    return make("sensor_msgs/CompressedImage", header(), kind, np.frombuffer(bytes(data), np.uint8))


def info(lens, frame="optical"):
    k = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1.0])
    rest = (
        np.zeros(0),
        k,
        np.zeros(9),
        np.zeros(12),
        0,
        0,
        make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )
    return make("sensor_msgs/CameraInfo", header(0, frame), lens.height, lens.width, "", *rest)


def tf(parent, child, matrix, stamp=0.0):
    w, x, y, z = mat2quat(matrix[:3, :3])
    parts = (
        make("geometry_msgs/Vector3", *matrix[:3, 3]),
        make("geometry_msgs/Quaternion", x, y, z, w),
    )
    item = make(
        "geometry_msgs/TransformStamped",
        header(stamp, parent),
        child,
        make("geometry_msgs/Transform", *parts),
    )
    return make("tf2_msgs/TFMessage", [item])
