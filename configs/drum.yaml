# A drum turns a bed of beads between two smooth ends. On average its torque is the bed's weight times
# the sideways offset of the bed's centre.
time: {step: 0.004, end: 8}
materials:
  glass: {density: 2500, friction: 0.6}
  smooth: {density: 2500, friction: 0}
bodies:
  - {name: drum, shape: {type: tube, radius: 0.5, height: 0.3}, orientation: {axis: [1, 0, 0], degrees: 90},
     material: glass, drive: {angular_velocity: [0, 1.2, 0]}}
  - {name: near, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.12, 0], material: smooth}
  - {name: far, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 0.12, 0], material: smooth}
particles:
  - name: beads
    material: glass
    shape: {type: sphere, radius: {uniform: [0.014, 0.02]}}
    count: 2000
    region: {type: box, min: [-0.35, -0.12, -0.35], max: [0.35, 0.12, 0.35]}
output: {every: 0.1}
