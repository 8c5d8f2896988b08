# A layer of 1 mm grains settles on a rough, endless slope. The study then tilts gravity until it slides.
time: {step: 5e-4, end: 0.3}
materials:
  sand: {density: 2650, friction: 0.5}
  rough: {density: 2650, friction: 2, rolling_friction: 1e-3}
pairs:
  - {between: [sand, rough], friction: 2, rolling_friction: 1e-3}
domain: {min: [0, 0, -1], max: [0.008, 0.008, 1], periodic: [x, y]}
bodies:
  - {name: slope, shape: {type: plane, normal: [0, 0, 1]}, material: rough}
particles:
  - {name: sand, material: sand, shape: {type: sphere, radius: {uniform: [0.0004, 0.0006]}}, count: 2100,
     region: {type: box, min: [0, 0, 0], max: [0.008, 0.008, 0.04]}}
measures:
  - {name: layer, type: region, region: {type: box, min: [0, 0, 0.002], max: [0.008, 0.008, 0.027]}}
output: {every: 0}
