# The pressure test. 4,000 spheres of 1 kg fall into a box, and a slab of 1,000 kg falls on them.
# At the end the slab rests, and the fz of the floor and the four walls in bodies.csv add up to
# the whole weight, -49,050 N.
time: {step: 0.01, end: 8}

materials:
  grain: {density: 70.73553, friction: 0.25} # makes a sphere of radius 0.15 m weigh 1 kg
  steel: {density: 7800, friction: 0.25}

bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: steel}
  - {name: east, shape: {type: plane, normal: [-1, 0, 0]}, position: [1.5, 0, 0], material: steel}
  - {name: west, shape: {type: plane, normal: [1, 0, 0]}, position: [-1.5, 0, 0], material: steel}
  - {name: north, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 1.5, 0], material: steel}
  - {name: south, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -1.5, 0], material: steel}
  - {name: slab, shape: {type: box, size: [2.9, 2.9, 0.5]}, position: [0, 0, 17], material: steel, mass: 1000}

particles:
  - name: bed
    material: grain
    shape: {type: sphere, radius: 0.15}
    count: 4000
    region: {type: box, min: [-1.5, -1.5, 0], max: [1.5, 1.5, 16]}

output: {every: 0.1}
