# Hello Robot Stretch, stowed, with its head tilted down. See docs/robots.md for the drivers.
radius: 0.33  # it turns about its front axle, so the tail sweeps wider than the base
height: 1.42
step_height: 0.03
max_speed: 0.2
max_turn_rate: 0.6
cmd_vel_topic: stretch/cmd_vel
estop_topic: is_runstopped
battery_topic: battery
scan_topic: scan_filtered
stretch_interlocks: true
