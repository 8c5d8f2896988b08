# A ball is thrown along the floor without spin. It slides, and from 2 v / (7 mu g) = 0.29 s it rolls
# at 5/7 of its first speed: vx in bodies.csv ends at 1.4286 m/s.
# With --set solver.friction=relaxed it lifts off while it slides, as that law makes it do.
time: {step: 0.001, end: 1}

materials:
  wood: {density: 700, friction: 0.2}

bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: wood}
  - {name: ball, shape: {type: sphere, radius: 0.1}, position: [0, 0, 0.1], velocity: [2, 0, 0], material: wood}

solver: {tolerance: 1.0e-9}
output: {every: 0.02}
