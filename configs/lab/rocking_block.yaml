# A block of 0.5 m by 2 m stands on one edge, at half of the angle at which it would tip over, and is let go.
time: {step: 0.002, end: 3}
materials:
  stone: {density: 2300, friction: 1}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: stone}
  - {name: block, shape: {type: box, size: [0.5, 1, 2]}, material: stone, position: [0, 0, 1.02305337],
     orientation: {axis: [0, 1, 0], degrees: 7.018122}}
output: {every: 0}
