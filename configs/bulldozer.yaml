# A bulldozer on two tracks of 26 links pushes a pile of gravel. bodies.csv has the force on the blade.
# For a finer pile, raise particles.pile.count and lower particles.pile.scale.
time: {step: 0.005, end: 7}
materials:
  steel: {density: 7800, friction: 0.9}
  gravel: {density: 2650, friction: 0.6}
  ground: {density: 2000, friction: 0.8}
pairs:
  - {between: [steel, gravel], friction: 0.4}
bodies:
  - {name: ground, shape: {type: plane, normal: [0, 0, 1]}, material: ground}
  - {name: hull, shape: {type: box, size: [2, 1, 0.7]}, position: [0, 0, 0.6], material: steel, mass: 4000, ignore: [links]}
  - {name: blade, shape: {type: mesh, file: blade.obj}, position: [1.6, 0, 0.06], material: steel}
joints:
  - {name: mount, type: fixed, bodies: [blade, hull], point: [1, 0, 0.4]}
assemblies:
  - name: track
    bodies:
      - {name: sprocket, shape: &wheel {type: cylinder, radius: 0.3, height: 0.2}, material: steel, mass: 100,
         position: [-0.8188, 0, 0], orientation: &upright {axis: [1, 0, 0], degrees: 90}}
      - {name: roller, shape: *wheel, material: steel, mass: 100, orientation: *upright}
      - {name: idler, shape: *wheel, material: steel, mass: 100, orientation: *upright, position: [0.8188, 0, 0]}
      - {name: yoke, shape: {type: sphere, radius: 0.08}, material: steel, mass: 50, position: [0.8188, 0, 0]}
      - name: link0
        material: steel
        position: [-0.7164, 0, -0.3312]
        group: links
        shape: &link
          type: compound
          parts:  # a shoe, its cleat, and two horns that keep it on the wheels
            - {shape: {type: box, size: [0.2, 0.36, 0.03]}}
            - {shape: {type: box, size: [0.04, 0.36, 0.02]}, position: [0, 0, -0.025]}
            - {shape: {type: box, size: [0.06, 0.03, 0.06]}, position: [0, 0.13, 0.045]}
            - {shape: {type: box, size: [0.06, 0.03, 0.06]}, position: [0, -0.13, 0.045]}
      - {name: link1, shape: *link, material: steel, group: links, position: [-0.5117, 0, -0.3312]}
      - {name: link2, shape: *link, material: steel, group: links, position: [-0.307, 0, -0.3312]}
      - {name: link3, shape: *link, material: steel, group: links, position: [-0.1023, 0, -0.3312]}
      - {name: link4, shape: *link, material: steel, group: links, position: [0.1023, 0, -0.3312]}
      - {name: link5, shape: *link, material: steel, group: links, position: [0.307, 0, -0.3312]}
      - {name: link6, shape: *link, material: steel, group: links, position: [0.5117, 0, -0.3312]}
      - {name: link7, shape: *link, material: steel, group: links, position: [0.7164, 0, -0.3312]}
      - {name: link8, shape: *link, material: steel, group: links, position: [0.9161, 0, -0.2996], orientation: {axis: [0, 1, 0], degrees: -18}}
      - {name: link9, shape: *link, material: steel, group: links, position: [1.0736, 0, -0.1852], orientation: {axis: [0, 1, 0], degrees: -54}}
      - {name: link10, shape: *link, material: steel, group: links, position: [1.1338, 0, 0], orientation: {axis: [0, 1, 0], degrees: -90}}
      - {name: link11, shape: *link, material: steel, group: links, position: [1.0736, 0, 0.1852], orientation: {axis: [0, 1, 0], degrees: -126}}
      - {name: link12, shape: *link, material: steel, group: links, position: [0.9161, 0, 0.2996], orientation: {axis: [0, 1, 0], degrees: -162}}
      - {name: link13, shape: *link, material: steel, group: links, position: [0.7164, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link14, shape: *link, material: steel, group: links, position: [0.5117, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link15, shape: *link, material: steel, group: links, position: [0.307, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link16, shape: *link, material: steel, group: links, position: [0.1023, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link17, shape: *link, material: steel, group: links, position: [-0.1023, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link18, shape: *link, material: steel, group: links, position: [-0.307, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link19, shape: *link, material: steel, group: links, position: [-0.5117, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link20, shape: *link, material: steel, group: links, position: [-0.7164, 0, 0.3312], orientation: {axis: [0, 1, 0], degrees: -180}}
      - {name: link21, shape: *link, material: steel, group: links, position: [-0.9161, 0, 0.2996], orientation: {axis: [0, 1, 0], degrees: 162}}
      - {name: link22, shape: *link, material: steel, group: links, position: [-1.0736, 0, 0.1852], orientation: {axis: [0, 1, 0], degrees: 126}}
      - {name: link23, shape: *link, material: steel, group: links, position: [-1.1338, 0, 0], orientation: {axis: [0, 1, 0], degrees: 90}}
      - {name: link24, shape: *link, material: steel, group: links, position: [-1.0736, 0, -0.1852], orientation: {axis: [0, 1, 0], degrees: 54}}
      - {name: link25, shape: *link, material: steel, group: links, position: [-0.9161, 0, -0.2996], orientation: {axis: [0, 1, 0], degrees: 18}}
    joints:
      - {name: drive, type: revolute, bodies: [sprocket, hull], axis: [0, 1, 0], point: [-0.8188, 0, 0],
         motor: {speed: {table: [[1, 0], [2, 2]]}, max_force: 8000}}
      - {name: roller, type: revolute, bodies: [roller, hull], axis: [0, 1, 0], point: [0, 0, 0]}
      - {name: idler, type: revolute, bodies: [idler, yoke], axis: [0, 1, 0], point: [0.8188, 0, 0]}
      - {name: tensioner, type: prismatic, bodies: [yoke, hull], axis: [1, 0, 0],
         spring: {stiffness: 2.0e+5, damping: 2.0e+4, rest: 0.1}}
      - {name: pin0, type: revolute, bodies: [link0, link25], axis: [0, 1, 0], point: [-0.8188, 0, -0.3312]}
      - {name: pin1, type: revolute, bodies: [link1, link0], axis: [0, 1, 0], point: [-0.6141, 0, -0.3312]}
      - {name: pin2, type: revolute, bodies: [link2, link1], axis: [0, 1, 0], point: [-0.4094, 0, -0.3312]}
      - {name: pin3, type: revolute, bodies: [link3, link2], axis: [0, 1, 0], point: [-0.2047, 0, -0.3312]}
      - {name: pin4, type: revolute, bodies: [link4, link3], axis: [0, 1, 0], point: [0, 0, -0.3312]}
      - {name: pin5, type: revolute, bodies: [link5, link4], axis: [0, 1, 0], point: [0.2047, 0, -0.3312]}
      - {name: pin6, type: revolute, bodies: [link6, link5], axis: [0, 1, 0], point: [0.4094, 0, -0.3312]}
      - {name: pin7, type: revolute, bodies: [link7, link6], axis: [0, 1, 0], point: [0.6141, 0, -0.3312]}
      - {name: pin8, type: revolute, bodies: [link8, link7], axis: [0, 1, 0], point: [0.8188, 0, -0.3312]}
      - {name: pin9, type: revolute, bodies: [link9, link8], axis: [0, 1, 0], point: [1.0135, 0, -0.268]}
      - {name: pin10, type: revolute, bodies: [link10, link9], axis: [0, 1, 0], point: [1.1338, 0, -0.1023]}
      - {name: pin11, type: revolute, bodies: [link11, link10], axis: [0, 1, 0], point: [1.1338, 0, 0.1023]}
      - {name: pin12, type: revolute, bodies: [link12, link11], axis: [0, 1, 0], point: [1.0135, 0, 0.268]}
      - {name: pin13, type: revolute, bodies: [link13, link12], axis: [0, 1, 0], point: [0.8188, 0, 0.3312]}
      - {name: pin14, type: revolute, bodies: [link14, link13], axis: [0, 1, 0], point: [0.6141, 0, 0.3312]}
      - {name: pin15, type: revolute, bodies: [link15, link14], axis: [0, 1, 0], point: [0.4094, 0, 0.3312]}
      - {name: pin16, type: revolute, bodies: [link16, link15], axis: [0, 1, 0], point: [0.2047, 0, 0.3312]}
      - {name: pin17, type: revolute, bodies: [link17, link16], axis: [0, 1, 0], point: [0, 0, 0.3312]}
      - {name: pin18, type: revolute, bodies: [link18, link17], axis: [0, 1, 0], point: [-0.2047, 0, 0.3312]}
      - {name: pin19, type: revolute, bodies: [link19, link18], axis: [0, 1, 0], point: [-0.4094, 0, 0.3312]}
      - {name: pin20, type: revolute, bodies: [link20, link19], axis: [0, 1, 0], point: [-0.6141, 0, 0.3312]}
      - {name: pin21, type: revolute, bodies: [link21, link20], axis: [0, 1, 0], point: [-0.8188, 0, 0.3312]}
      - {name: pin22, type: revolute, bodies: [link22, link21], axis: [0, 1, 0], point: [-1.0135, 0, 0.268]}
      - {name: pin23, type: revolute, bodies: [link23, link22], axis: [0, 1, 0], point: [-1.1338, 0, 0.1023]}
      - {name: pin24, type: revolute, bodies: [link24, link23], axis: [0, 1, 0], point: [-1.1338, 0, -0.1023]}
      - {name: pin25, type: revolute, bodies: [link25, link24], axis: [0, 1, 0], point: [-1.0135, 0, -0.268]}
copies:
  - {name: track, of: track, position: [0, -0.75, 0.37], count: 2, spacing: [0, 1.5, 0]}
particles:
  - name: pile
    material: gravel
    shape:
      type: compound
      parts:
        - {shape: {type: sphere, radius: 0.06}, position: [0.035, 0, 0]}
        - {shape: {type: sphere, radius: 0.05}, position: [-0.04, 0, 0]}
    scale: {uniform: [0.8, 1.2]}
    count: 800
    region: {type: cylinder, radius: 0.9, height: 1.4, position: [3.2, 0, 0.7]}
output: {every: 0.25}
