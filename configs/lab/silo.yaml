# A tall silo is filled, and its floor is lowered slowly, so that friction on the wall is fully at work.
time: {step: 0.02, end: 9}
materials:
  grain: {density: 1, friction: 0.5}
bodies:
  - {name: wall, shape: {type: tube, radius: 4, height: 200}, material: grain, fixed: true}
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain, drive: {velocity: [0, 0, {table: [[2.5, 0], [3, -0.3]]}]}}
particles:
  - {name: grains, material: grain, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, count: 2100,
     region: {type: cylinder, radius: 4, height: 48, position: [0, 0, 24]}}
measures:
  - {name: up, type: profile, region: {type: cylinder, radius: 4, height: 40, position: [0, 0, 20]}, along: z, bins: 20, every: 0.1}
output: {every: 0}
