# TurtleBot 4, with the models on a laptop. Its drivers need the changes in docs/robots.md.
radius: 0.175
height: 0.36
step_height: 0.025
max_speed: 0.25
color_topic: oakd/rgb/image_raw/compressed
depth_topic: oakd/stereo/image_raw/compressedDepth
camera_info_topic: oakd/rgb/camera_info
bump_topic: hazard_detection
