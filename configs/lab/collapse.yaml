# A column of grains stands in a tube, which is then taken away. Rolling friction stands in for their angles,
# and gives them the repose of sand, about 30 degrees. The floor is rough.
time: {step: 0.02, end: 9}
materials:
  grain: {density: 1, friction: 0.6, rolling_friction: 0.025}
  rough: {density: 1, friction: 1}
pairs:
  - {between: [grain, rough], friction: 1, rolling_friction: 0.2}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: rough}
  - {name: mould, shape: {type: tube, radius: 6, height: 100}, material: grain, fixed: true}
particles:
  - {name: grains, material: grain, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, count: 740,
     region: {type: cylinder, radius: 6, height: 8, position: [0, 0, 4]}}
events:
  - {name: release, at: 2, remove: mould}
  - {after: release, when: {rest: 0.02}, stop: true}
output: {every: 2}
