# The embedded simulator's robot.
simulated: true
step_height: 0.015
max_speed: 0.45
max_turn_rate: 1.1
max_input_age: 1.0  # rendering shares the processor with the models
camera_pitch: 0.24
camera_height: 0.87
