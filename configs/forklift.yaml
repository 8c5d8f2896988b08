# A forklift drives under a pallet, lifts it, tilts its mast back, and carries it round a bend.
# For a fleet: --set copies.fleet.count=[40,40,1]
time: {step: 0.005, end: 10}
materials:
  steel: {density: 7800, friction: 0.5}
  wood: {density: 600, friction: 0.5}
  rubber: {density: 1100, friction: 0.9}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: rubber}
assemblies:
  - name: forklift
    bodies:
      - name: frame
        material: steel
        mass: 2000
        group: truck
        ignore: [truck]
        shape:
          type: compound
          parts:  # the body, a counterweight, and the guard over the driver
            - {shape: {type: box, size: [1.2, 0.8, 0.6]}, position: [-0.35, 0, 0.5]}
            - {shape: {type: box, size: [0.7, 0.8, 0.5]}, position: [-1.3, 0, 0.85]}
            - {shape: {type: box, size: [0.05, 0.8, 1.2]}, position: [-0.925, 0, 1.4]}
            - {shape: {type: box, size: [1.1, 0.8, 0.04]}, position: [-0.4, 0, 2.02]}
      - {name: left, shape: &tyre {type: cylinder, radius: 0.28, height: 0.2}, material: rubber, group: truck,
         position: [0, 0.52, 0.28], orientation: &upright {axis: [1, 0, 0], degrees: 90}}
      - {name: right, shape: *tyre, material: rubber, group: truck, position: [0, -0.52, 0.28], orientation: *upright}
      - {name: rear, shape: *tyre, material: rubber, group: truck, position: [-1.3, 0, 0.28], orientation: *upright}
      - {name: strut, shape: {type: cylinder, radius: 0.08, height: 0.3}, material: steel, group: truck, position: [-1.3, 0, 0.5]}
      - {name: mast, shape: {type: box, size: [0.1, 0.7, 2.1]}, material: steel, mass: 300, group: truck, position: [0.4, 0, 1.2]}
      - name: carriage
        material: steel
        group: truck
        shape:
          type: compound
          parts:
            - {shape: {type: box, size: [0.05, 0.8, 0.6]}, position: [0.5, 0, 0.33]}
            - {shape: &fork {type: box, size: [1.1, 0.1, 0.04]}, position: [1.075, 0.18, 0.05]}
            - {shape: *fork, position: [1.075, -0.18, 0.05]}
      - name: pallet
        material: wood
        position: [2.4, 0, 0]
        shape:
          type: compound
          parts:
            - {shape: {type: box, size: [1.2, 0.8, 0.022]}, position: [0, 0, 0.133]}
            - {shape: &runner {type: box, size: [1.2, 0.1, 0.122]}, position: [0, 0, 0.061]}
            - {shape: *runner, position: [0, 0.35, 0.061]}
            - {shape: *runner, position: [0, -0.35, 0.061]}
    joints:
      - {name: left, type: revolute, bodies: [left, frame], point: [0, 0.52, 0.28], axis: [0, 1, 0]}
      - {name: right, type: revolute, bodies: [right, frame], point: [0, -0.52, 0.28], axis: [0, 1, 0]}
      - {name: drive, type: revolute, bodies: [rear, strut], point: [-1.3, 0, 0.28], axis: [0, 1, 0],
         motor: {speed: {table: [[0, 0], [1, 2.1], [2, 2.1], [3, 0], [5, 0], [6.5, 4]]}, max_force: 2000}}
      - {name: steering, type: revolute, bodies: [strut, frame], point: [-1.3, 0, 0.5], axis: [0, 0, 1],
         motor: {position: {table: [[6, 0], [7, -0.4]]}}}
      - {name: tilt, type: revolute, bodies: [mast, frame], point: [0.35, 0, 0.4], axis: [0, 1, 0],
         motor: {position: {table: [[4, 0], [5, -0.08]]}}}
      - {name: lift, type: prismatic, bodies: [carriage, mast], axis: [0, 0, 1], limits: [0, 1.6],
         motor: {position: {table: [[3, 0], [5, 0.6]]}}}
copies:
  - {name: fleet, of: forklift, count: [1, 1, 1], spacing: [6, 4, 0]}
output: {every: 0.25}
