# The core of pebble_bed.yaml at a reactor's size: 170,000 pebbles of 60 mm. It runs only briefly.
time: {step: 0.005, end: 0.8}
materials:
  graphite: {density: 1750, friction: 0.35}
bodies:
  - {name: core, shape: {type: tube, radius: 1.75, height: 20}, position: [0, 0, 10], material: graphite, fixed: true}
  - {name: funnel, shape: {type: tube, radius: [0.25, 1.75], height: 0.3}, position: [0, 0, -0.15], material: graphite, fixed: true}
  # It keeps the fuel out of the middle while the pebbles are placed.
  - {name: mould, shape: {type: cylinder, radius: 0.63, height: 9}, position: [0, 0, 2], material: graphite, fixed: true,
     ignore: [moderator]}
particles:
  - {name: moderator, material: graphite, shape: {type: sphere, radius: 0.03}, count: 22000,
     region: {type: cylinder, radius: 0.63, height: 4.6, position: [0, 0, 2.3]}}
  - {name: fuel, material: graphite, shape: {type: sphere, radius: 0.03}, count: 148000,
     region: {type: cylinder, radius: 1.75, height: 4.6, position: [0, 0, 2.3]}}
sinks:
  - {name: middle, only: moderator, region: &below {type: box, min: [-9, -9, -99], max: [9, 9, -0.4]},
     reinsert: {type: cylinder, radius: 0.6, height: 0.2, position: [0, 0, 4.5]}}
  - {name: around, only: fuel, region: *below, reinsert: {type: cylinder, radius: 1.75, height: 0.2, position: [0, 0, 4.5]}}
measures:
  - {name: bed, type: region, region: {type: cylinder, radius: 1.75, height: 0.5, position: [0, 0, 0.3]}}
events:
  - {at: 0, remove: mould}
solver: {max_iterations: 150}
output: {every: 0}
