# Grains flow down a bumpy slope of 24 degrees, which is periodic along and across.
time: {step: 0.02, end: 70}
gravity: [3.990, 0, -8.962]
materials:
  grain: {density: 1, friction: 0.5}
domain: {min: [0, 0, -1], max: [6, 6, 99], periodic: [x, y]}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
assemblies:
  - {name: bump, bodies: [{name: it, shape: {type: sphere, radius: 0.7}, material: grain, fixed: true, log: false}]}
copies:  # fixed bodies have no images, so they reach beyond the cell
  - {name: base, of: bump, position: [-0.75, -0.75, 0], count: [6, 6, 1], spacing: [1.5, 1.5, 0]}
particles:
  - {name: grains, material: grain, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, count: 320, velocity: [4, 0, 0],
     region: {type: box, min: [0, 0, 1], max: [6, 6, 15]}}
measures:
  - {name: up, type: profile, region: {type: box, min: [0, 0, 0], max: [6, 6, 20]}, along: z, bins: 20, every: 0.1}
output: {every: 0}
