# TurtleBot 3 Waffle with a RealSense D435 on top. See docs/robots.md for the drivers.
radius: 0.24
height: 0.25
step_height: 0.02
max_speed: 0.2
base_frame: base_footprint
color_topic: camera/camera/color/image_raw
depth_topic: camera/camera/aligned_depth_to_color/image_raw
camera_info_topic: camera/camera/color/camera_info
