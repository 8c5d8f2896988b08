# Grains are poured on a rough disc, until the heap sheds them over its edge.
time: {step: 0.03, end: 36}
materials:
  grain: {density: 1, friction: 0.6, rolling_friction: 0.05}
  felt: {density: 1, friction: 1, rolling_friction: 1}
pairs:
  - {between: [grain, felt], friction: 1, rolling_friction: 1}
bodies:
  - {name: disc, shape: {type: tube, radius: [0, 9], height: 0}, material: felt, fixed: true}
particles:
  - {name: grains, material: grain, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, rate: 33, stop: 32,
     region: {type: cylinder, radius: 2.5, height: 3, position: [0, 0, 10]}}
sinks:
  - {name: spill, region: {type: box, min: [-99, -99, -99], max: [99, 99, -1]}}
output: {every: 0}
