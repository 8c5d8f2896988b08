# A motor turns a blade through five kinds of grain, each about 0.05 m across. joints.csv has its torque.
# For a sticky mix: --set materials.grain.cohesion=200 --set joints.shaft.motor.max_force=1e5
time: {step: 0.004, end: 3}
materials:
  grain: {density: 1000, friction: 0.5}
  steel: {density: 7800, friction: 0.5}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: steel}
  - {name: bowl, shape: {type: tube, radius: 0.4, height: 0.6}, position: [0, 0, 0.3], material: steel, fixed: true}
  - name: blade
    material: steel
    shape:
      type: compound
      parts:
        - {shape: {type: box, size: [0.36, 0.02, 0.14]}, position: [0, 0, 0.072]}
        - {shape: {type: cylinder, radius: 0.02, height: 0.5}, position: [0, 0, 0.4]}
joints:
  - {name: shaft, type: revolute, bodies: [blade, world], point: [0, 0, 0], axis: [0, 0, 1],
     motor: {speed: {table: [[0.5, 0], [1, 3]]}, max_force: 500}}
particles:
  - {name: spheres, material: grain, count: 200, shape: {type: sphere, radius: 0.025},
     region: &bowl {type: cylinder, radius: 0.4, height: 0.5, position: [0, 0, 0.25]}}
  - {name: boxes, material: grain, count: 200, shape: {type: box, size: [0.05, 0.04, 0.03]}, region: *bowl}
  - {name: cylinders, material: grain, count: 200, shape: {type: cylinder, radius: 0.02, height: 0.05}, region: *bowl}
  - {name: capsules, material: grain, count: 200, shape: {type: capsule, radius: 0.018, height: 0.035}, region: *bowl}
  - {name: ellipsoids, material: grain, count: 200, shape: {type: ellipsoid, radii: [0.035, 0.025, 0.018]}, region: *bowl}
output: {every: 0.1}
