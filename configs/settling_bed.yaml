# 20,000 glass beads of a sieved mix settle in a jar of 120 mm. To use the bed in another scene,
# give that a particles entry with `from: settling_bed.run`.
time: {step: 0.0005, end: 0.4}

materials:
  glass: {density: 2500, friction: 0.4}
  acrylic: {density: 1190, friction: 0.5}
pairs:
  - {name: on-walls, between: [glass, acrylic], friction: 0.2}

bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: acrylic}
  - {name: jar, shape: {type: tube, radius: 0.06, height: 0.16}, position: [0, 0, 0.08], material: acrylic, fixed: true}

particles:
  - name: beads
    material: glass
    shape:
      type: sphere
      radius: # [radius, percentage that is finer]
        table: [[0.0015, 0], [0.0018, 25], [0.0021, 70], [0.0025, 100]]
        by: mass
    count: 20000
    region: {type: cylinder, radius: 0.06, height: 0.13, position: [0, 0, 0.065]}

output: {every: 0.02}
