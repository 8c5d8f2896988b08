# Pebbles of 60 mm sink through a reactor's core, leave by a funnel, and are put back on top: the graphite ones in the
# middle, and the fuel all round. They flow freely here, where a real core lets one out every few seconds.
time: {step: 0.005, end: 4}
materials:
  graphite: {density: 1750, friction: 0.35}
bodies:
  - {name: core, shape: {type: tube, radius: 0.5, height: 20}, position: [0, 0, 10], material: graphite, fixed: true}
  - {name: funnel, shape: {type: tube, radius: [0.17, 0.5], height: 0.3}, position: [0, 0, -0.15], material: graphite, fixed: true}
particles:
  - {name: moderator, material: graphite, shape: {type: sphere, radius: 0.03}, count: 440,
     region: {type: cylinder, radius: 0.18, height: 1.15, position: [0, 0, 0.575]}}
  - {name: fuel, material: graphite, shape: {type: sphere, radius: 0.03}, count: 3300,
     region: {type: cylinder, radius: 0.5, height: 1.15, position: [0, 0, 0.575]}}
sinks:
  - {name: middle, only: moderator, region: &below {type: box, min: [-9, -9, -99], max: [9, 9, -0.4]},
     reinsert: {type: cylinder, radius: 0.15, height: 0.2, position: [0, 0, 0.95]}}
  - {name: around, only: fuel, region: *below, reinsert: {type: cylinder, radius: 0.5, height: 0.2, position: [0, 0, 0.95]}}
measures:
  - {name: low, type: profile, region: {type: cylinder, radius: 0.5, height: 0.2, position: [0, 0, 0.1]}, along: radius, bins: 4}
  - {name: high, type: profile, region: {type: cylinder, radius: 0.5, height: 0.2, position: [0, 0, 0.5]}, along: radius, bins: 4}
  - {name: bed, type: region, region: {type: cylinder, radius: 0.5, height: 0.5, position: [0, 0, 0.3]}}
output: {every: 0}
