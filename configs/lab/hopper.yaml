# A flat-bottomed silo drains through a round hole. What falls out is put back on top, so the fill stays level.
time: {step: 0.02, end: 12}
materials:
  grain: {density: 1, friction: 0.4}
bodies:
  - {name: silo, shape: {type: tube, radius: 8, height: 120}, position: [0, 0, 60], material: grain, fixed: true}
  - {name: base, shape: {type: tube, radius: [3, 8], height: 0}, material: grain, fixed: true}
  - {name: plug, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
particles:
  - {name: grains, material: grain, shape: {type: sphere, radius: {uniform: [0.475, 0.525]}}, count: 3000,
     region: {type: cylinder, radius: 8, height: 17, position: [0, 0, 8.5]}}
sinks:
  - {name: return, region: {type: box, min: [-50, -50, -50], max: [50, 50, -2]},
     reinsert: {type: cylinder, radius: 8, height: 4, position: [0, 0, 17]}}
measures:
  - {name: outlet, type: flow, point: [0, 0, -1], normal: [0, 0, -1]}
  - {name: bulk, type: region, region: {type: cylinder, radius: 8, height: 5, position: [0, 0, 6.5]}}
events:
  - {at: 1.5, remove: plug}
output: {every: 0}
